# A web stack on Google Cloud, to draw with `landform map`: a load balancer, servers, a worker and their data.

variable "project" {
  type = string
}

provider "google" {
  project = var.project
  region  = "europe-west1"
}

resource "google_compute_network" "shop" {
  name                    = "shop"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "app" {
  name          = "app"
  network       = google_compute_network.shop.id
  ip_cidr_range = "10.10.0.0/24"
}

resource "google_compute_subnetwork" "data" {
  name          = "data"
  network       = google_compute_network.shop.id
  ip_cidr_range = "10.10.1.0/24"
}

resource "google_service_account" "web" {
  account_id = "shop-web"
}

resource "google_compute_instance_template" "web" {
  machine_type = "e2-small"
  tags         = ["web"]

  disk {
    source_image = "debian-cloud/debian-12"
  }
  network_interface {
    subnetwork = google_compute_subnetwork.app.id
  }
  service_account {
    email  = google_service_account.web.email
    scopes = ["cloud-platform"]
  }
}

resource "google_compute_region_instance_group_manager" "web" {
  name               = "web"
  base_instance_name = "web"
  target_size        = 3

  version {
    instance_template = google_compute_instance_template.web.id
  }
}

resource "google_compute_instance" "search" {
  count        = 2
  name         = "search-${count.index}"
  machine_type = "e2-standard-2"
  zone         = "europe-west1-b"
  tags         = ["search"]

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    subnetwork = google_compute_subnetwork.data.id
  }
}

resource "google_compute_firewall" "search" {
  name        = "web-to-search"
  network     = google_compute_network.shop.name
  source_tags = ["web"]
  target_tags = ["search"]

  allow {
    protocol = "tcp"
    ports    = ["9200"]
  }
}

resource "google_compute_health_check" "web" {
  name = "web"

  http_health_check {
    port = 80
  }
}

resource "google_compute_backend_service" "web" {
  name          = "web"
  health_checks = [google_compute_health_check.web.id]

  backend {
    group = google_compute_region_instance_group_manager.web.instance_group
  }
}

resource "google_compute_url_map" "shop" {
  name            = "shop"
  default_service = google_compute_backend_service.web.id
}

resource "google_compute_target_http_proxy" "shop" {
  name    = "shop"
  url_map = google_compute_url_map.shop.id
}

resource "google_compute_global_forwarding_rule" "shop" {
  name       = "shop"
  target     = google_compute_target_http_proxy.shop.id
  port_range = "80"
}

resource "google_storage_bucket" "uploads" {
  name     = "${var.project}-uploads"
  location = "EU"
}

resource "google_storage_bucket_iam_member" "uploads" {
  bucket = google_storage_bucket.uploads.name
  role   = "roles/storage.objectUser"
  member = "serviceAccount:${google_service_account.web.email}"
}

resource "google_pubsub_topic" "orders" {
  name = "orders"
}

resource "google_pubsub_topic_iam_member" "orders" {
  topic  = google_pubsub_topic.orders.name
  role   = "roles/pubsub.publisher"
  member = google_service_account.web.member
}

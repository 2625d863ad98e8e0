"""Google Cloud: the types that are drawn, with their icons, titles and allowlists."""

REGIONAL = """
    compute_instance | server | Compute Engine | machine_type zone
    compute_instance_from_template | server | Compute Engine | machine_type zone
    compute_instance_group_manager | cluster | Instance group | target_size zone
    compute_region_instance_group_manager | cluster | Instance group | target_size
    container_cluster | kubernetes | GKE cluster | min_master_version enable_autopilot
    container_node_pool | cluster | GKE node pool | node_config.machine_type node_count
    cloud_run_service | container | Cloud Run
    cloud_run_v2_service | container | Cloud Run | ingress
    cloud_run_v2_job | container | Cloud Run job
    cloudfunctions_function | function | Cloud Function | runtime
    cloudfunctions2_function | function | Cloud Function | build_config.runtime
    app_engine_application | app | App Engine
    app_engine_standard_app_version | app | App Engine version | runtime
    app_engine_flexible_app_version | app | App Engine version | runtime
    artifact_registry_repository | container | Artifact Registry | format
    cloudbuild_trigger | workflow | Cloud Build trigger
    cloud_scheduler_job | workflow | Cloud Scheduler | schedule
    workflows_workflow | workflow | Workflow
    composer_environment | workflow | Composer
    compute_forwarding_rule | balancer | Load balancer | load_balancing_scheme
    compute_router | gateway | Cloud Router
    compute_router_nat | gateway | Cloud NAT
    compute_vpn_gateway | vpn | VPN gateway
    compute_ha_vpn_gateway | vpn | HA VPN gateway
    compute_external_vpn_gateway | vpn | External VPN gateway
    compute_interconnect_attachment | gateway | Interconnect
    compute_address | address | IP address | address_type
    vpc_access_connector | endpoint | VPC connector | machine_type
    api_gateway_gateway | api | API Gateway
    sql_database_instance | database | Cloud SQL | database_version settings.tier settings.availability_type
    alloydb_cluster | database | AlloyDB cluster
    spanner_instance | database | Spanner | num_nodes
    spanner_database | database | Spanner database
    bigtable_instance | table | Bigtable
    firestore_database | table | Firestore | type
    redis_instance | cache | Memorystore | tier memory_size_gb
    memcache_instance | cache | Memorystore | node_count
    compute_disk | disk | Persistent disk | type size
    compute_region_disk | disk | Regional disk | type size
    filestore_instance | disk | Filestore | tier
    dataproc_cluster | analytics | Dataproc cluster
    dataflow_job | analytics | Dataflow job
    notebooks_instance | analytics | Notebook | machine_type
    vertex_ai_endpoint | analytics | Vertex AI endpoint
    cloud_tasks_queue | queue | Cloud Tasks queue
    compute_node_group | server | Sole-tenant nodes
    compute_service_attachment | endpoint | Service attachment
    cloud_run_v2_worker_pool | container | Cloud Run workers
    cloudbuild_worker_pool | cluster | Cloud Build pool
    clouddeploy_delivery_pipeline | workflow | Cloud Deploy
    workstations_workstation_cluster | cluster | Workstations
    workbench_instance | analytics | Workbench | gce_setup.machine_type
    apigee_instance | api | Apigee
    sql_database | database | SQL database
    alloydb_instance | database | AlloyDB instance | instance_type
    bigtable_table | table | Bigtable table
    redis_cluster | cache | Memorystore cluster | node_type shard_count
    memorystore_instance | cache | Memorystore | node_type shard_count
    netapp_volume | disk | NetApp volume
    managed_kafka_cluster | stream | Managed Kafka
    datastream_stream | stream | Datastream
    data_fusion_instance | workflow | Data Fusion | type
    dataproc_job | analytics | Dataproc job
    dataproc_metastore_service | analytics | Metastore | tier
    dataplex_lake | analytics | Dataplex lake
    looker_instance | analytics | Looker | platform_edition
    vertex_ai_index | analytics | Vertex AI index
    bigquery_data_transfer_config | workflow | BigQuery transfer | data_source_id
    healthcare_dataset | analytics | Healthcare dataset
    privateca_ca_pool | key | CA pool | tier
    cloud_ids_endpoint | shield | Cloud IDS
    compute_region_security_policy | shield | Cloud Armor
"""
GLOBAL = """
    project | identity | Project
    folder | identity | Folder
    compute_global_forwarding_rule | balancer | Load balancer | load_balancing_scheme
    compute_global_address | address | IP address | address_type
    compute_security_policy | shield | Cloud Armor
    dns_managed_zone | dns | Cloud DNS zone | visibility
    endpoints_service | api | Cloud Endpoints
    storage_bucket | bucket | Cloud Storage | location storage_class
    bigquery_dataset | analytics | BigQuery dataset | location
    bigquery_table | table | BigQuery table
    pubsub_topic | topic | Pub/Sub topic
    pubsub_subscription | queue | Pub/Sub subscription
    secret_manager_secret | key | Secret
    kms_key_ring | key | KMS key ring | location
    kms_crypto_key | key | KMS key | purpose
    sourcerepo_repository | workflow | Source repository
    logging_project_sink | stream | Log sink
    logging_folder_sink | stream | Log sink
    logging_organization_sink | stream | Log sink
    logging_billing_account_sink | stream | Log sink
    logging_project_bucket_config | bucket | Log bucket
    storage_transfer_job | workflow | Storage transfer
    container_registry | container | Container Registry
    compute_image | disk | Image
    compute_snapshot | disk | Snapshot
    healthcare_dicom_store | table | DICOM store
    healthcare_fhir_store | table | FHIR store
    healthcare_hl7_v2_store | table | HL7v2 store
    ml_engine_model | analytics | AI model
    identity_platform_tenant | identity | Identity tenant
    iam_workload_identity_pool | identity | Identity pool
    access_context_manager_service_perimeter | shield | Service perimeter
    binary_authorization_attestor | shield | Attestor
    network_connectivity_hub | gateway | Connectivity hub
"""

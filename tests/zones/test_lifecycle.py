"""A whole zone, with the real provider against the fake. `make test-zone` runs the example instead of a small one."""

import os
import shutil
from pathlib import Path

from landform.blueprints.zones.compiler import compile_zone
from tests.support.fake_google_apis import DEPLOYER
from tests.zones.support import a_project, generated, roll, succeeding, write_zone

FULL = os.environ.get("LANDFORM_TEST_ZONE") == "full"  # read now, since tests run without LANDFORM_ variables
EXAMPLE = Path(__file__).parents[2] / "examples" / "landing-zone"
SCANNER = "scanner@example-scanner.iam.gserviceaccount.com"
SCANNER_ROLES = """
    appengine.appViewer bigquery.metadataViewer browser cloudasset.viewer cloudsql.viewer compute.networkViewer
    iam.securityReviewer servicemanagement.quotaViewer serviceusage.serviceUsageConsumer
"""


def the_zone(directory, google):
    """Its file, and the state buckets that are there already."""
    if FULL:
        shutil.copytree(EXAMPLE, directory, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.stacks", "generated*"))
        google.add_project("example-devops")
        google.add_bucket("example-devops", "example-devops-state")
        return directory / "zone.yaml", {"example-devops-state"}
    project = a_project(
        "scanner",
        storage_buckets=[{"name": "example-files", "location": "US"}],
        monitoring_notification_channels=[{"display_name": "Auditors", "_email": "auditors@example.com"}],
        resource_manager_liens=[{"_project_deletion": True}],
    )
    return write_zone(directory, forseti={"project": project}), set()


def test_a_zone_applies_in_order_and_replans_clean(tmp_path, google):
    path, existing = the_zone(tmp_path, google)
    zone = compile_zone(path, path.name).zone

    applied = succeeding(roll(path, "apply"))

    assert {stack.status for stack in applied.values()} == {"applied"}
    imports = [change for stack in applied.values() for change in stack.plan.changes if change.importing]
    assert {c.address.resource.name for c in imports if c.address.resource.type == "google_storage_bucket"} == existing
    assert all(bucket["versioning"] == {"enabled": True} for bucket in google.buckets.values())
    check_order(google, zone)
    fields = generated(path, zone.generated_fields_path)
    assert fields["forseti"] == {"service_account": SCANNER}
    for project in zone.all_projects():
        check_policy(google, project)
        writer = check_audit(google, zone, project)
        check_state(google, zone, project)
        number = google.projects[project.project_id]["projectNumber"]
        assert fields["projects"][project.project_id] == {"project_number": number, "log_sink_service_account": writer}
    assert {each.read_bytes() for each in tmp_path.glob("zone.stacks/*.tfstate.d/*/terraform.tfstate")} <= {b""}

    changes, google.caller = list(google.changes), "colleague@example.com"
    assert {stack.status for stack in succeeding(roll(path, "plan")).values()} == {"unchanged"}
    assert google.changes == changes


def phase_of(what, name):
    """Which phase a write belongs to. Writes that land in another project than their own are left out."""
    if what == "create projects":
        return 1
    if what == "enable":
        return 2
    if what in ("create metrics", "revoke") or name.startswith("roles/owner "):
        return 3
    return {"create sinks": 4, "create serviceAccounts": 5}.get(what, 6 if name.endswith(SCANNER) else None)


def check_order(google, zone):
    steps = [(project, phase) for project, what, name in google.changes if (phase := phase_of(what, name))]
    base = {project.project_id for project in zone.base_projects()}
    for group in (base, *({project.project_id} for project in zone.projects)):
        phases = [phase for project, phase in steps if project in group]
        assert phases == sorted(phases)
        assert set(phases) >= {2, 3, 4, 6}
    in_base = [project in base for project, _ in steps]
    assert in_base == sorted(in_base, reverse=True)
    for project in zone.all_projects():
        granted = google.changes.index((project.project_id, "grant", f"roles/owner group:{project.owners_group}"))
        assert granted < google.changes.index((project.project_id, "revoke", f"roles/owner user:{DEPLOYER}"))


def check_policy(google, project):
    expected = {f"roles/{role}": [f"serviceAccount:{SCANNER}"] for role in SCANNER_ROLES.split()}
    expected["roles/iam.securityReviewer"].insert(0, "group:auditors@example.com")
    expected["roles/owner"] = [f"group:{project.owners_group}"]
    if project.storage_buckets:
        expected["roles/storage.admin"] = [f"group:{project.owners_group}"]
    assert google.roles(project.project_id) == expected
    [config] = google.policies[project.project_id]["auditConfigs"]
    assert config["service"] == "allServices"
    assert {each["logType"] for each in config["auditLogConfigs"]} == {"ADMIN_READ", "DATA_READ", "DATA_WRITE"}
    assert len(google.named(project.project_id, "metrics")) == 3
    alerts = google.named(project.project_id, "alertPolicies").values()
    channels = [each["name"] for each in google.named(project.project_id, "notificationChannels").values()]
    wanted = bool(project.monitoring_notification_channels)
    assert (len(channels), [each["notificationChannels"] for each in alerts]) == (wanted, [channels] * 3 * wanted)


def check_audit(google, zone, project):
    host, dataset = zone.audit_logs_project or project, project.audit.logs_bigquery_dataset.dataset_id
    sink = google.named(project.project_id, "sinks")["audit-logs-to-bigquery"]
    assert sink["destination"] == f"bigquery.googleapis.com/projects/{host.project_id}/datasets/{dataset}"
    writer = sink["writerIdentity"].removeprefix("serviceAccount:")
    access = google.named(host.project_id, "datasets")[dataset]["access"]
    assert sorted((each["role"], each.get("groupByEmail") or each["userByEmail"]) for each in access) == [
        ("OWNER", host.owners_group),
        ("READER", "auditors@example.com"),
        ("WRITER", writer),
    ]
    if logs := project.audit.logs_storage_bucket:
        assert google.project_of(logs.name) == host.project_id
        assert google.roles(logs.name) == {
            "roles/storage.admin": [f"group:{host.owners_group}"],
            "roles/storage.objectViewer": ["group:auditors@example.com"],
            "roles/storage.objectCreator": ["group:cloud-storage-analytics@google.com"],
        }
        assert google.buckets[project.storage_buckets[0].name]["logging"]["logBucket"] == logs.name
    return writer


def check_state(google, zone, project):
    bucket = f"{project.project_id}-state"
    assert google.project_of(bucket) == ("example-devops" if zone.devops else project.project_id)
    phases = ["audit", "project", "resources", "scanner-access", "services"]
    phases += ["scanner"] * (project.project_id == "example-scanner")
    assert set(google.object_names(bucket)) == {f"{phase}/default.tfstate" for phase in phases}

"""The `audit` stack: the log sink, and the dataset and bucket that receive a project's logs."""

from landform.blueprints.tf_json import expression
from landform.blueprints.zones.model import Zone
from landform.blueprints.zones.stack import Stack
from landform.blueprints.zones.storage import add_bucket, add_dataset

_SINK = "audit-logs-to-bigquery"


def build_audit(stack: Stack, zone: Zone) -> None:
    project, host = stack.project, zone.audit_host(stack.project)
    dataset, place = project.audit.logs_bigquery_dataset, project.at("audit")
    body = {
        "project": project.project_id,
        "name": _SINK,
        "destination": f"bigquery.googleapis.com/projects/{host.project_id}/datasets/{dataset.dataset_id}",
        "filter": 'logName:"logs/cloudaudit.googleapis.com"',
        "unique_writer_identity": True,
    }
    sink = stack.add("logging_project_sink", _SINK, body, place, f"projects/{project.project_id}/sinks/{_SINK}")
    writer = expression(f'trimprefix({sink}.writer_identity, "serviceAccount:")')
    access = [{"role": "READER", "group_by_email": project.auditors_group}, {"role": "WRITER", "user_by_email": writer}]
    add_dataset(stack, dataset, host, access)
    stack.output("log_sink_service_account", writer, place)
    if project.audit.logs_storage_bucket is not None:
        members = [
            ("roles/storage.admin", f"group:{host.owners_group}"),
            ("roles/storage.objectViewer", f"group:{project.auditors_group}"),
            ("roles/storage.objectCreator", "group:cloud-storage-analytics@google.com"),
        ]
        add_bucket(stack, project.audit.logs_storage_bucket, host, members)

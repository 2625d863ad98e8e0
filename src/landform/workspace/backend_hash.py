"""The peers' checksum of a backend block, by which they tell that it has not changed since `init`.

It covers every setting that the backend has, set or not, so it differs between OpenTofu and Terraform.
"""

import json
import zlib
from collections.abc import Mapping
from typing import Literal, TypeAlias

Peer: TypeAlias = Literal["opentofu", "terraform"]
PEERS: tuple[Peer, ...] = ("opentofu", "terraform")

_ROLE = "duration policy policy_arns role_arn session_name"
# By backend or nested object: the settings of both peers, of OpenTofu 1.11 alone, and of Terraform 1.15 alone.
_NAMES = {
    "local": ("path workspace_dir", "", ""),
    "gcs": (
        """access_token bucket credentials encryption_key impersonate_service_account
        impersonate_service_account_delegates kms_encryption_key prefix storage_custom_endpoint""",
        "universe_domain",
        "",
    ),
    "http": (
        """address client_ca_certificate_pem client_certificate_pem client_private_key_pem lock_address lock_method
        password retry_max retry_wait_max retry_wait_min skip_cert_verification unlock_address unlock_method
        update_method username""",
        "headers",
        "",
    ),
    "pg": (
        "conn_str schema_name skip_index_creation skip_schema_creation skip_table_creation",
        "index_name table_name",
        "",
    ),
    "s3": (
        """access_key acl allowed_account_ids assume_role assume_role_with_web_identity bucket custom_ca_bundle
        dynamodb_endpoint dynamodb_table ec2_metadata_service_endpoint ec2_metadata_service_endpoint_mode encrypt
        endpoint endpoints forbidden_account_ids force_path_style http_proxy https_proxy iam_endpoint insecure key
        kms_key_id max_retries no_proxy profile region retry_mode secret_key shared_config_files
        shared_credentials_file shared_credentials_files skip_credentials_validation skip_metadata_api_check
        skip_region_validation skip_requesting_account_id skip_s3_checksum sse_customer_key sts_endpoint sts_region
        token use_dualstack_endpoint use_fips_endpoint use_lockfile use_path_style workspace_key_prefix""",
        """assume_role_duration_seconds assume_role_policy assume_role_policy_arns assume_role_tags
        assume_role_transitive_tag_keys external_id lock_tags role_arn session_name state_tags""",
        "",
    ),
    "assume_role": (f"{_ROLE} external_id tags transitive_tag_keys", "", "source_identity"),
    "assume_role_with_web_identity": (f"{_ROLE} web_identity_token web_identity_token_file", "", ""),
    "endpoints": ("dynamodb iam s3 sts", "", "sso"),
}
_OBJECTS = ("assume_role", "assume_role_with_web_identity", "endpoints")
_FLAGS = ("skip_", "use_", "force_")
_NUMBERS = ("max_retries", "assume_role_duration_seconds", "retry_max", "retry_wait_max", "retry_wait_min")
_ORDERED = "impersonate_service_account_delegates"  # the other lists are sets


def peer_settings(type_: str, peer: Peer) -> dict[str, object]:
    """All of a backend's settings, unset, as that peer would record them."""
    both, opentofu, terraform = _NAMES.get(type_, ("", "", ""))
    names = f"{both} {opentofu if peer == 'opentofu' else terraform}".split()
    return {name: peer_settings(name, peer) if name in _OBJECTS else None for name in names}


def block_hash(type_: str, block: Mapping[str, object], known: Mapping[str, object]) -> int:
    """`known` has a key for each setting of the backend."""
    return zlib.crc32(f'<"{type_}";{_object(block, known)};>'.encode())


def as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _object(values: Mapping[str, object], known: object) -> str:
    model = known if isinstance(known, Mapping) else {}
    names = sorted({*values, *model})
    return "<" + "".join(f"{_setting(name, values.get(name), model.get(name))};" for name in names) + ">"


def _setting(name: str, value: object, known: object) -> str:
    if value is None:
        return "~"
    if isinstance(value, dict):
        if name in _OBJECTS:
            return _object(value, known)
        return "{" + "".join(f"{_quoted(key)}:{_quoted(value[key])};" for key in sorted(value)) + "}"
    if isinstance(value, list):
        items = value if name == _ORDERED else sorted(set(map(as_text, value)))
        return "[" + "".join(f"{_quoted(item)};" for item in items) + "]"
    if name.startswith(_FLAGS) or name in ("encrypt", "insecure"):
        return "T" if as_text(value) in ("true", "1") else "F"
    return as_text(value) if name in _NUMBERS else _quoted(value)


def _quoted(value: object) -> str:
    return json.dumps(as_text(value), ensure_ascii=False)

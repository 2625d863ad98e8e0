"""Backends by the name that a `backend` block gives."""

import os
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from landform.diagnostics import did_you_mean, error
from landform.state.backends.base import Backend

BACKEND_TYPES = ("gcs", "http", "local", "pg", "s3")

# Here rather than in each backend, so that asking needs no extra installed.
_SECRET_SETTINGS = {
    "gcs": frozenset({"credentials", "access_token", "encryption_key"}),
    "http": frozenset({"password", "client_private_key_pem", "headers"}),
    "pg": frozenset({"conn_str"}),
    "s3": frozenset(
        {
            "access_key",
            "secret_key",
            "token",
            "sse_customer_key",
            "assume_role_with_web_identity",
            "http_proxy",
            "https_proxy",
        }
    ),
}


def secret_settings(type: str) -> frozenset[str]:
    """The settings whose values must stay out of messages, logs and saved plans."""
    return _SECRET_SETTINGS.get(type, frozenset())


def open_backend(
    type: str, settings: Mapping[str, object], directory: Path, data_dir: Path, environ: Mapping[str, str] = os.environ
) -> Backend:
    """Checks the settings and contacts nothing."""
    if type not in BACKEND_TYPES:
        supported = f"It has {', '.join(BACKEND_TYPES)}.{did_you_mean(type, BACKEND_TYPES)}"
        raise error("Unsupported backend type", f'landform has no "{type}" backend. {supported}')
    try:
        module = import_module(f"landform.state.backends.{type}")
    except ImportError as cause:
        detail = (
            f'The "{type}" backend needs the Python package {cause.name or "of its client"}. '
            f'In landform\'s source directory, run:\n  pip install ".[{type}]"'
        )
        raise error(f'The "{type}" extra is not installed', detail) from cause
    backend: Backend = module.configure(settings, directory, data_dir, environ)
    backend.secret_settings = secret_settings(type)
    return backend

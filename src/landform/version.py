"""Our own version, and the level of the Terraform language that we implement."""

import os

VERSION = "0.1.0"
COMPATIBILITY_LEVEL = "1.11.5"


def compatibility_level() -> str:
    """The version that `required_version` is checked against and that providers are told."""
    return os.environ.get("LANDFORM_COMPATIBILITY_VERSION", "").strip() or COMPATIBILITY_LEVEL

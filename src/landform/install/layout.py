"""Where provider packages lie. Mirrors, plugin caches and `.terraform/providers` all share one layout."""

import os
import sys
from pathlib import Path

from landform.addresses import Provider
from landform.config.versions import Version
from landform.diagnostics import error

_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "i386": "386", "i686": "386", "armv7l": "arm", "armv6l": "arm"}


def this_platform() -> str:
    """In the registries' spelling, such as `linux_amd64`."""
    machine = os.uname().machine
    return f"{sys.platform.rstrip('0123456789')}_{_ARCHITECTURES.get(machine, machine)}"


def providers_directory(data_dir: Path) -> Path:
    return data_dir / "providers"


def package_directory(root: Path, provider: Provider, version: Version, platform: str) -> Path:
    return root.joinpath(*provider, str(version), platform)


def archive_name(provider: Provider, version: Version, platform: str) -> str:
    return f"terraform-provider-{provider.type}_{version}_{platform}.zip"


def find_executable(package: Path, provider: Provider) -> Path:
    stem = f"terraform-provider-{provider.type}"
    for name in sorted(os.listdir(package)) if package.is_dir() else ():
        if (name == stem or name.startswith((f"{stem}_", f"{stem}."))) and (package / name).is_file():
            return (package / name).absolute()
    raise error("Provider executable not found", f"{package} has no file whose name starts with {stem}.")

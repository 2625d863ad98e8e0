"""Finding a host's token: in TF_TOKEN_*, then in the CLI configuration, then from a credentials helper."""

from contextlib import suppress

import msgspec

from landform.diagnostics import error
from landform.install.cli_config import CliConfig, user_plugin_directories
from landform.install.hosts import normalize_host
from landform.install.layout import this_platform
from landform.install.web import Credential

_PREFIX = "TF_TOKEN_"


class _HelperReply(msgspec.Struct):
    token: str = ""


def find_credential(host: str, settings: CliConfig) -> Credential | None:
    token = (_from_environment(host, settings) or settings.tokens.get(host) or _from_helper(host, settings)).strip()
    if not (token.isascii() and token.isprintable()):
        raise error("Invalid token", f"The token for {host} has a line break or a character outside ASCII.")
    return Credential(f"https://{host}", f"Bearer {token}") if token else None


def _from_environment(host: str, settings: CliConfig) -> str:
    for name, value in settings.environ.items():
        if name.startswith(_PREFIX):
            with suppress(ValueError):
                if normalize_host(name.removeprefix(_PREFIX).replace("__", "-").replace("_", ".")) == host:
                    return value
    return ""


def _from_helper(host: str, settings: CliConfig) -> str:
    import subprocess

    if not settings.credentials_helper:
        return ""
    name, *arguments = settings.credentials_helper
    stem = f"terraform-credentials-{name}"
    folders = [
        folder for base in user_plugin_directories(settings.environ) for folder in (base, base / this_platform())
    ]
    files = [path for folder in folders for path in sorted(folder.glob("terraform-credentials-*"), reverse=True)]
    program = next((path for path in files if path.name.partition("_v")[0] == stem), None)
    if program is None:
        raise error("Credentials helper not found", f"There is no program named {stem} in {folders[0]}.")
    result = subprocess.run(
        [program, *arguments, "get", host], env=settings.environ, stdin=subprocess.DEVNULL, capture_output=True
    )
    if result.returncode:
        raise error("Credentials helper failed", f"{stem}: {result.stderr.decode(errors='replace').strip()}")
    try:
        return msgspec.json.decode(result.stdout, type=_HelperReply).token
    except (ValueError, msgspec.DecodeError):
        raise error("Credentials helper failed", f"{stem} did not print a JSON object.") from None

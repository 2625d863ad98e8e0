"""Finds what is wrong with a step before its object exists. Unknown values are passed over."""

from collections.abc import Mapping
from pathlib import Path

from landform.diagnostics import Diagnostic, Error, error
from landform.provision.connection import read_connection
from landform.provision.job import Job
from landform.provision.keyring import Keyring
from landform.provision.sources import read_scripts, read_upload
from landform.values.value import List, Null, Unknown

_ALTERNATIVES = {"remote-exec": ("inline", "script", "scripts"), "file": ("source", "content")}


def check_settings(job: Job) -> list[Diagnostic]:
    """What the configuration alone can tell. It reads no file and no key, so it is cheap enough for every command."""
    try:
        _check_arguments(job)
        return [] if job.type == "local-exec" else list(read_connection(job.connection).warnings)
    except Error as failure:
        return failure.diagnostics


def _check_arguments(job: Job) -> None:
    summary = f"Invalid {job.type} provisioner"
    for name in ("command", "script", "source", "destination"):
        if job.argument(name) == "":
            raise error(summary, f"The {name} must not be empty.")
    if "\0" in job.text("destination"):
        raise error(summary, "The destination holds a NUL character.")
    if job.type == "local-exec":
        return
    names = _ALTERNATIVES[job.type]
    given = [value for name in names if not isinstance(value := job.argument(name), Null)]
    if not given or sum(not isinstance(value, Unknown) for value in given) > 1:
        raise error(summary, f"Set exactly one of {', '.join(names[:-1])} and {names[-1]}.")
    if any(isinstance(item, Null) for value in given if isinstance(value, List) for item in value.items):
        raise error(summary, "Its list holds a null. Use compact() to leave those out.")


def check_inputs(
    job: Job, directory: Path, environ: Mapping[str, str], keyring: Keyring, applying_to: str = ""
) -> list[Diagnostic]:
    """The keys and files of a step with sound settings.

    `applying_to` names the object once an apply is about to start. Only then does it matter what this machine has:
    a passphrase, an agent and known_hosts.
    """
    if job.type == "local-exec":
        return []
    from landform.provision.ssh.credentials import check_credentials

    connection = read_connection(job.connection)
    try:
        check_credentials(connection, keyring, environ, applying_to)
        if job.type == "file":
            read_upload(job, directory, environ)
        else:
            read_scripts(job, directory, environ, windows=connection.windows)
    except Error as failure:
        return failure.diagnostics
    return []

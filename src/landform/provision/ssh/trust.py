"""Which host keys are accepted."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import asyncssh
from asyncssh import SSHKey
from asyncssh.public_key import get_default_certificate_algs, get_default_public_key_algs

from landform.diagnostics import Diagnostic, warning
from landform.provision.connection import Hop
from landform.provision.ssh.failure import Failure
from landform.provision.ssh.key_text import read_host_keys
from landform.provision.ssh.options import STRICT, is_strict


class Expectation(NamedTuple):
    """What one server must show. With no `source`, anything will do."""

    source: str = ""
    cure: str = ""
    keys: Sequence[SSHKey] = ()
    authorities: Sequence[SSHKey] = ()
    revoked: Sequence[SSHKey] = ()

    @property
    def trusts_any(self) -> bool:
        return bool(self.keys or self.authorities)

    def algorithms(self, *, certificates: bool) -> list[str]:
        """The expected keys' come first. The others follow, so that a mismatch can show what the server has."""
        names = [
            *(get_default_certificate_algs() if certificates and self.authorities else ()),
            *(name for key in self.keys for name in key.sig_algorithms),
            *get_default_public_key_algs(),
            b"ssh-rsa",
        ]
        return [name.decode() for name in dict.fromkeys(names)]

    def mismatch(self, hop: Hop, shown: str) -> Failure:
        expected = ", ".join(dict.fromkeys(map(describe, (*self.keys, *self.authorities)))) or "no key for it"
        cause = f"the server shows {shown}, but {self.source} has {expected}. {self.cure}"
        return Failure(hop, "host key", cause, final=True)


def describe(key: SSHKey) -> str:
    return f"{key.get_algorithm()} {key.get_fingerprint()}"


def known_hosts_entry(hop: Hop, environ: Mapping[str, str]) -> Expectation:
    known = asyncssh.SSHKnownHosts()
    for path in (Path(environ.get("HOME") or Path.home(), ".ssh", "known_hosts"), Path("/etc/ssh/ssh_known_hosts")):
        with suppress(OSError):
            for line in path.read_text("utf-8-sig", "replace").splitlines():
                with suppress(ValueError):  # like ssh, pass over a damaged line
                    known.load(line)
    keys, authorities, revoked, *_ = known.match(hop.host, "", None if hop.port == 22 else hop.port)
    cure = f"{STRICT} is set, so check that fingerprint, then put the key in {hop.prefix}host_key or known_hosts."
    return Expectation("known_hosts", cure, keys, authorities, revoked)


class Trust:
    """For one object: a key that was accepted unseen must stay the same in its later steps."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ
        self._pins: dict[tuple[str, str, int], SSHKey] = {}

    def expect(self, hop: Hop, via: str = "") -> Expectation:
        """`via` is the bastion's host, since one private address can lie behind several."""
        setting = f"{hop.prefix}host_key"
        if hop.host_key:
            keys = read_host_keys(hop.host_key, setting)
            return Expectation(setting, f"Correct {setting}, or find out who is answering there.", keys, keys)
        if is_strict(self._environ):
            return known_hosts_entry(hop, self._environ)
        if (pinned := self._pins.get((via, hop.host, hop.port))) is None:
            return Expectation()
        cure = f"If a step replaces the host's keys, give the later steps a {setting}. If not, someone else answered."
        return Expectation("this object's first connection", cure, [pinned])

    def accept(self, hop: Hop, key: SSHKey, warn: Callable[[Diagnostic], None], via: str = "") -> None:
        """After a login, or on joining a shared connection."""
        if hop.host_key or is_strict(self._environ):
            return
        place = via, hop.host, hop.port
        if place not in self._pins:
            self._pins[place] = key
            detail = (
                f"Nothing vouches for {hop.label}, which shows {describe(key)}. This object's later steps "
                f"accept no other key. Set {hop.prefix}host_key to check it, or {STRICT}=1 to refuse such servers."
            )
            warn(warning("SSH host key not verified", detail))
        elif self._pins[place] != key:
            raise self.expect(hop, via).mismatch(hop, describe(key))

"""Keys and certificates as people paste them. No message quotes the text."""

import re

import asyncssh
from asyncssh import SSHKey
from asyncssh.public_key import SSHOpenSSHCertificate

from landform.diagnostics import Error, error

_PUBLIC = r"(?:^|\s)((?:ssh|ecdsa|sk)-\S+)\s+(AAAA\S+)"
# asyncssh lets through whatever its parsers and the cryptography package raise for damaged data.
_DAMAGED = (ValueError, TypeError, LookupError, ArithmeticError)


def _tidy(text: str) -> bytes:
    lines = [line.strip() for line in text.replace("\ufeff", "").splitlines()]
    return "\n".join([*filter(None, lines), ""]).encode()


def _import(text: str, passphrase: str | None) -> SSHKey:
    return asyncssh.import_private_key(_tidy(text), passphrase)


def read_private_key(text: str, setting: str) -> SSHKey | None:
    """None if it needs a passphrase."""
    try:
        return _import(text, None)
    except _DAMAGED as problem:
        if str(problem).startswith("Passphrase"):
            return None
    raise error("Invalid SSH key", f"{setting} {_private_key_fault(text)}")


def unlock_private_key(text: str, passphrase: str, setting: str) -> SSHKey | None:
    """None if the passphrase is wrong."""
    try:
        return _import(text, passphrase)
    except _DAMAGED as problem:
        if str(problem).startswith("Unknown"):
            detail = f"{setting} is locked with an unsupported cipher. Lock it again with ssh-keygen -p."
            raise error("Invalid SSH key", detail) from None
        return None


def _private_key_fault(text: str) -> str:
    if "PuTTY-User-Key-File" in text:
        return "is in PuTTY's format. Convert it with: puttygen KEY.ppk -O private-openssh -o KEY"
    if "PUBLIC KEY" in text or re.search(_PUBLIC, text):
        return "holds a public key. Give the private one, which is the file without .pub."
    if "-----BEGIN" not in text:
        return 'holds no key. It takes the text of a key and not its path, as in file("~/.ssh/id_ed25519").'
    if len(text.strip().splitlines()) == 1:
        return "has lost its line breaks. Read it with file(), or keep them in the variable that carries it."
    return "is cut short, damaged or of an unknown kind. Check it with: ssh-keygen -y -f KEY"


def public_lines(text: str) -> list[bytes]:
    """The type and data of each key or certificate in a .pub file, or in lines of known_hosts."""
    lines = [line for line in _tidy(text).decode().splitlines() if not line.startswith(("#", "@revoked"))]
    return [" ".join(found.groups()).encode() for line in lines if (found := re.search(_PUBLIC, line))]


def read_host_keys(text: str, setting: str) -> list[SSHKey]:
    try:
        keys = [
            asyncssh.import_certificate(line).key if b"-cert-" in line else asyncssh.import_public_key(line)
            for line in public_lines(text)
        ]
    except _DAMAGED:
        keys = []
    if not keys:
        detail = f'{setting} must be the public key of the host or its CA, as in "ssh-ed25519 AAAA...".'
        raise error("Invalid SSH host key", f"{detail} A fingerprint or a path will not do.")
    return keys


def read_certificate(text: str, setting: str) -> SSHOpenSSHCertificate:
    try:
        certificate = asyncssh.import_certificate(public_lines(text)[0])
    except _DAMAGED:
        certificate = None
    if not isinstance(certificate, SSHOpenSSHCertificate):
        raise invalid_certificate(f"{setting} must be the text of an OpenSSH certificate, which is a -cert.pub file.")
    return certificate


def invalid_certificate(detail: str) -> Error:
    return error("Invalid SSH certificate", detail)

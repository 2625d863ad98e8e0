"""Checking a detached OpenPGP signature against the keys that a registry lists.

The rPGP library does the cryptography. It applies no policy, which suits this use: a stricter library refuses old
releases once their author has extended the key's life, and the peers install those.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from openpgp.composed import DetachedSignature, SignedPublicKey
from openpgp.errors import Error as PgpError
from openpgp.packet import Signature

_BROKEN_HASHES = ("md5", "ripemd160")


class Signer(NamedTuple):
    key_id: str
    expired: bool


def find_signer(document: bytes, signature: bytes, armored_keys: list[str]) -> Signer | None:
    """The key that signed the document, or None if none did or that key is revoked."""
    try:
        candidates = DetachedSignature.from_bytes_many(signature)
    except (PgpError, ValueError):
        return None
    for key in _parse_keys(armored_keys):
        for candidate in candidates:
            with suppress(PgpError, ValueError):
                candidate.verify(key, document)
                if signer := _judge(key, candidate.signature):
                    return signer
    return None


def _parse_keys(armored_keys: list[str]) -> Iterator[SignedPublicKey]:
    for armored in armored_keys:
        with suppress(PgpError, ValueError):  # another of the keys may be the one
            yield from SignedPublicKey.from_armor_many(armored.strip() + "\n")[0]


def _judge(key: SignedPublicKey, signature: Signature) -> Signer | None:
    if key.details.revocation_signatures or signature.hash_alg() in _BROKEN_HASHES:
        return None
    own = [
        each for user in key.details.users for each in user.signatures if _made_by(each, key.key_id, key.fingerprint)
    ]
    expired = _has_expired(key.created_at, own)
    for subkey in key.public_subkeys:
        if _made_by(signature, subkey.key.key_id, subkey.key.fingerprint):
            if any("revocation" in (each.typ() or "") for each in subkey.signatures):
                return None
            expired = expired or _has_expired(subkey.key.created_at, subkey.signatures)
    return Signer(key.key_id.upper(), expired)


def _made_by(signature: Signature, key_id: str, fingerprint: str) -> bool:
    return key_id in signature.issuer_key_id() or fingerprint in signature.issuer_fingerprint()


def _has_expired(created_at: int, self_signatures: list[Signature]) -> bool:
    newest = max(self_signatures, key=lambda each: each.created() or 0, default=None)
    lifetime = newest.key_expiration_time() if newest else None
    return bool(lifetime) and created_at + (lifetime or 0) < time.time()

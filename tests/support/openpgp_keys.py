"""OpenPGP keys and signatures (RFC 4880, RSA) made from scratch, with any dates, to test a verifier against."""

import base64
import hashlib
import struct
import time

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

YEAR = 365 * 24 * 3600
_USER = b"landform test key"
_RSA, _SHA256 = 1, 8
_SIGNATURE, _PUBLIC_KEY, _USER_ID, _SUBKEY = 2, 6, 13, 14
_DOCUMENT, _CERTIFICATION, _SUBKEY_BINDING, _BACK_BINDING, _REVOCATION, _SUBKEY_REVOCATION = 0, 19, 24, 25, 32, 40
_CREATED, _LIFETIME, _ISSUER, _FLAGS, _EMBEDDED = 2, 9, 16, 27, 32


class SigningKey:
    """A key made five years ago."""

    def __init__(self):
        self.created = int(time.time()) - 5 * YEAR
        self._private = rsa.generate_private_key(65537, 2048)
        public = self._private.public_key().public_numbers()
        self._body = struct.pack(">BIB", 4, self.created, _RSA) + _number(public.n) + _number(public.e)
        self._hashed_form = struct.pack(">BH", 0x99, len(self._body)) + self._body
        self.key_id = hashlib.sha1(self._hashed_form).digest()[-8:].hex().upper()

    def sign(self, document):
        """A detached signature, dated a day after the key."""
        return _packet(_SIGNATURE, self._signature(_DOCUMENT, document, self.created + 86400))

    def armored(self, lifetime=0, certified_at=None, revoked=False, subkey=None, subkey_revoked=False):
        """The public key. A late `certified_at` is what extending a key's life leaves behind."""
        data = _packet(_PUBLIC_KEY, self._body)
        if revoked:
            data += _packet(_SIGNATURE, self._signature(_REVOCATION, self._hashed_form, self.created + YEAR))
        subject = self._hashed_form + struct.pack(">BI", 0xB4, len(_USER)) + _USER
        extra = _subpacket(_FLAGS, b"\x03") + (_subpacket(_LIFETIME, struct.pack(">I", lifetime)) if lifetime else b"")
        certification = self._signature(_CERTIFICATION, subject, certified_at or self.created, extra)
        data += _packet(_USER_ID, _USER) + _packet(_SIGNATURE, certification)
        if subkey:
            data += self._bind(subkey, subkey_revoked)
        body = base64.encodebytes(data).decode()
        return f"-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n{body}-----END PGP PUBLIC KEY BLOCK-----\n"

    def _bind(self, subkey, revoked):
        subject = self._hashed_form + subkey._hashed_form
        consent = subkey._signature(_BACK_BINDING, subject, subkey.created)
        extra = _subpacket(_FLAGS, b"\x02") + _subpacket(_EMBEDDED, consent)
        data = _packet(_SUBKEY, subkey._body)
        data += _packet(_SIGNATURE, self._signature(_SUBKEY_BINDING, subject, subkey.created, extra))
        if revoked:
            data += _packet(_SIGNATURE, self._signature(_SUBKEY_REVOCATION, subject, subkey.created + YEAR))
        return data

    def _signature(self, kind, subject, when, extra=b""):
        hashed = _subpacket(_CREATED, struct.pack(">I", when)) + _subpacket(_ISSUER, bytes.fromhex(self.key_id)) + extra
        header = struct.pack(">BBBBH", 4, kind, _RSA, _SHA256, len(hashed)) + hashed
        signed = subject + header + struct.pack(">BBI", 4, 0xFF, len(header))
        value = int.from_bytes(self._private.sign(signed, padding.PKCS1v15(), hashes.SHA256()))
        return header + b"\0\0" + hashlib.sha256(signed).digest()[:2] + _number(value)


def _number(value):
    return struct.pack(">H", value.bit_length()) + value.to_bytes((value.bit_length() + 7) // 8)


def _packet(tag, body):
    return struct.pack(">BBI", 0xC0 | tag, 0xFF, len(body)) + body


def _subpacket(kind, body):
    return struct.pack(">BIB", 0xFF, len(body) + 1, kind) + body

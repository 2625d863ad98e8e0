"""Hashes and decryption."""

import hashlib
from typing import Any

from landform.lang.function import Function, FunctionError
from landform.lang.functions.arguments import text_function
from landform.lang.functions.encoding import as_text, from_base64, to_base64

HASHES = ("md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512")


def hasher(function: str) -> Any:
    return hashlib.new(function.removeprefix("base64"), usedforsecurity=False)


def digest_text(function: str, digest: bytes) -> str:
    return to_base64(digest) if function.startswith("base64") else digest.hex()


def _hashing(function: str) -> Function:
    def hashed(text: str) -> str:
        state = hasher(function)
        state.update(text.encode())
        return digest_text(function, state.digest())

    return text_function(hashed, "str")


def _uuidv5(namespace: str, name: str) -> str:
    import uuid

    named = {
        "dns": uuid.NAMESPACE_DNS,
        "url": uuid.NAMESPACE_URL,
        "oid": uuid.NAMESPACE_OID,
        "x500": uuid.NAMESPACE_X500,
    }
    try:
        return str(uuid.uuid5(named.get(namespace) or uuid.UUID(namespace.lower()), name))
    except ValueError:
        raise FunctionError('the namespace must be "dns", "url", "oid", "x500" or a UUID', 0) from None


def _rsadecrypt(ciphertext: str, private_key: str) -> str:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_ssh_private_key

    data = from_base64(ciphertext)
    load = load_ssh_private_key if "BEGIN OPENSSH PRIVATE KEY" in private_key else load_pem_private_key
    try:
        key = load(private_key.encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise FunctionError("a private key in PEM or OpenSSH format, without a passphrase, is required", 1) from None
    if not isinstance(key, RSAPrivateKey):
        raise FunctionError("the private key is not an RSA key", 1)
    # OpenSSL answers bad padding with random bytes, so the padding is checked here first.
    numbers, size = key.private_numbers(), (key.key_size + 7) // 8
    padded = pow(int.from_bytes(data[:size]), numbers.d, numbers.public_numbers.n).to_bytes(size)
    try:
        if padded.startswith(b"\x00\x02") and padded.find(0, 2) >= 10:
            return as_text(key.decrypt(data, PKCS1v15()))
    except ValueError:
        pass
    raise FunctionError("the ciphertext cannot be decrypted with this key", 0)


FUNCTIONS = {
    **{name: _hashing(name) for name in HASHES},
    "rsadecrypt": text_function(_rsadecrypt, "ciphertext", "privatekey"),
    "uuidv5": text_function(_uuidv5, "namespace", "name"),
}

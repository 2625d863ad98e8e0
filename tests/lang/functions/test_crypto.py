import base64
import re

import bcrypt
import pytest
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from landform.lang.function import FunctionError


@pytest.mark.parametrize("form", [PrivateFormat.TraditionalOpenSSL, PrivateFormat.PKCS8, PrivateFormat.OpenSSH])
def test_rsadecrypt_needs_the_right_key(call, form):
    right, wrong = (rsa.generate_private_key(65537, 1024) for _ in range(2))
    ciphertext = base64.b64encode(right.public_key().encrypt("é".encode(), padding.PKCS1v15())).decode()
    right_text, wrong_text = (key.private_bytes(Encoding.PEM, form, NoEncryption()).decode() for key in (right, wrong))
    assert call("rsadecrypt", ciphertext, right_text) == "é"
    assert call("rsadecrypt", ciphertext, right_text.replace("\n", "\r\n")) == "é"
    with pytest.raises(FunctionError):
        call("rsadecrypt", ciphertext, wrong_text)


def test_bcrypt(call):
    hashed = call("bcrypt", "secret", 4)
    assert hashed.startswith("$2a$04$")
    assert bcrypt.checkpw(b"secret", hashed.encode())
    with pytest.raises(FunctionError, match="72 bytes"):
        call("bcrypt", "é" * 37)


def test_uuid(call):
    assert re.fullmatch("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", call("uuid"))
    assert call("uuid") != call("uuid")

"""Plans, applies and plans again a copy of an example: `python -m scripts.demo hello|aws-web`."""

import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from landform.cache import cache_dir
from tests.support.environment import loopback_environment
from tests.support.moto import running_moto
from tests.support.tools import ensure

EXAMPLES = Path(__file__).parent.parent / "examples"
STEPS = (["init"], ["plan", "-out=demo.plan"], ["apply", "demo.plan"], ["plan", "-detailed-exitcode"])


def aws_web_variables() -> dict[str, str]:
    """Throwaway values for the variables of examples/aws-web, as environment variables."""
    key = Ed25519PrivateKey.generate().public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
    return {"TF_VAR_public_key": key.decode(), "TF_VAR_database_password": secrets.token_hex(12)}


def demonstrate(example: str, env: dict[str, str] | None = None) -> int:
    directory = Path(tempfile.mkdtemp(prefix=f"landform-{example}-"))
    shutil.copytree(EXAMPLES / example, directory, dirs_exist_ok=True)
    for step in STEPS:
        print(f"\n$ landform {' '.join(step)}", flush=True)
        if status := subprocess.run([sys.executable, "-m", "landform", *step], cwd=directory, env=env).returncode:
            return status
    print(f"\nThe project and its state are in {directory}")
    return 0


def main(example: str) -> int:
    if example != "aws-web":
        return demonstrate(example)
    tools = ensure()
    env = loopback_environment(cache_dir())
    with running_moto(tools, env) as moto:
        return demonstrate(example, env | moto.environment | aws_web_variables())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

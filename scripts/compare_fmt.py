"""Compare `landform fmt` with `tofu fmt` on every .tf file under some directories, as it is and with its layout gone.

Usage: python scripts/compare_fmt.py DIRECTORY...   (tofu must be on PATH)
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FORMS = {
    "as it is": lambda data: data,
    "stripped": lambda data: re.sub(rb"[ \t]+(?==|#|//)", b" ", re.sub(rb"(?m)^[ \t]+", b"", data)),
    "squeezed": lambda data: re.sub(rb"[ \t]*([=,(){}\[\]])[ \t]*", rb"\1", re.sub(rb"(?m)^[ \t]+", b"\t", data)),
}


def differing(files: list[Path], form: str, scratch: Path) -> list[Path]:
    ours, theirs = scratch / "landform", scratch / "tofu"
    ours.mkdir()
    for number, file in enumerate(files):
        (ours / f"{number}.tf").write_bytes(FORMS[form](file.read_bytes()))
    shutil.copytree(ours, theirs)
    subprocess.run([sys.executable, "-m", "landform", "fmt", "-list=false"], cwd=ours, check=True)
    subprocess.run(["tofu", "fmt", "-list=false"], cwd=theirs, check=True)
    pairs = ((file, f"{number}.tf") for number, file in enumerate(files))
    return [file for file, name in pairs if (ours / name).read_bytes() != (theirs / name).read_bytes()]


def main() -> int:
    files = sorted(file for directory in sys.argv[1:] for file in Path(directory).rglob("*.tf"))
    if not files:
        sys.exit(__doc__)
    failed = False
    for form in FORMS:
        with tempfile.TemporaryDirectory() as scratch:
            different = differing(files, form, Path(scratch))
        print(f"{form}: {len(files) - len(different)} of {len(files)} files are the same", *different, sep="\n  ")
        failed |= bool(different)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

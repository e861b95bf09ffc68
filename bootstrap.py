"""Set up `.venv` with the tested versions, then run something in it.

python3 bootstrap.py demo     or any other mlgrader command
python3 bootstrap.py test     the tests; further arguments go to pytest
python3 bootstrap.py          only set up
"""

import hashlib
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def set_up(extras: str) -> None:
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    done = VENV / f"installed-{hashlib.sha256(recipe + extras.encode()).hexdigest()[:12]}"
    if done.exists():
        return
    print("Installing into .venv, which takes a minute or two...", file=sys.stderr, flush=True)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
    install = ["-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", "--editable", f".{extras}"]
    if subprocess.call([PYTHON, *install], cwd=ROOT):
        sys.exit("The installation failed; pip's messages are above.")
    done.touch()


def main(arguments: list) -> int:
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):
        sys.exit("mlgrader needs Python 3.11 to 3.14.")
    set_up("[dev]" if arguments[:1] == ["test"] else "")
    if arguments[:1] == ["test"]:
        by_file = ["--numprocesses=auto", "--dist=loadfile", "--no-loadscope-reorder"]
        return subprocess.call([PYTHON, "-m", "pytest", *by_file, *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "mlgrader", *arguments]) if arguments else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

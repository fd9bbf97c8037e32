"""Run ssvq with nothing but Python 3.11 or newer. It installs what it needs in .venv, once.

python run.py                 start the app
python run.py test [ARGS]     run the tests; ARGS go to pytest
python run.py COMMAND ...     any other `ssvq` command, such as `classify`
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def python(*args: str, cwd: Path | None = None) -> int:
    """Run the environment's Python, and return its exit status."""
    process = subprocess.Popen([PYTHON, *args], cwd=cwd)
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:
            continue  # The child has heard it too, and is shutting down.


def install(extras: str) -> None:
    """Install, unless that was done with the same dependencies in the same folder."""
    lists = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    done = ENVIRONMENT / f"installed{extras}-{hashlib.sha256(lists + bytes(ROOT)).hexdigest()[:12]}"
    if done.exists() and PYTHON.exists():
        return
    print(f"Installing into {ENVIRONMENT}. This takes a minute or two, once.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt", clear=not PYTHON.exists())
    quiet = ["--quiet", "--disable-pip-version-check"]
    if python("-m", "pip", "install", *quiet, "--prefer-binary", "-e", f".{extras}", cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    done.touch()


def main(args: list[str]) -> int:
    """Install what is missing, then run the tests or an `ssvq` command."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"ssvq needs Python 3.11 or newer. This is {sys.version.split()[0]}.")
    if args[:1] == ["test"]:
        install("[dev]")
        return python("-m", "pytest", "-n", "2", *args[1:], cwd=ROOT)
    install("")
    return python("-m", "ssvq", *(args or ["app"]))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

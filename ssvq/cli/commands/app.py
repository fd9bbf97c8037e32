"""Starting the app."""

from __future__ import annotations

import os
import runpy
import sys
from argparse import Namespace
from pathlib import Path

from ssvq.cli.flags.common import Commands, add_command, positive
from ssvq.core import InputError
from ssvq.core.places import APP_FOLDER, HOME_VARIABLE, SCHEDULER_VARIABLE


def register(commands: Commands) -> None:
    """Add this module's commands."""
    app = add_command(commands, "app", _app, "start the app in a browser")
    app.add_argument("--port", type=positive, help="default: the first free one from 8501")
    app.add_argument("--projects", type=Path, metavar="FOLDER", help="where projects are kept")
    app.add_argument("--scheduler", metavar="ADDRESS", help="compare on this Dask cluster")
    app.add_argument("--no-browser", action="store_true", help="only print the address")


def _app(args: Namespace) -> None:
    if args.port and args.port > 65_535:
        raise InputError("The highest port is 65535.")
    for variable, value in (HOME_VARIABLE, args.projects), (SCHEDULER_VARIABLE, args.scheduler):
        if value:
            os.environ[variable] = str(value)
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "app.py")]
    sys.argv += [f"--server.port={args.port}"] if args.port else []
    sys.argv += ["--server.headless=true"] if args.no_browser else []
    runpy.run_module("streamlit", run_name="__main__")

"""Where the app's own files are, and the variables that configure it."""

from pathlib import Path

HOME_VARIABLE = "SSVQ_HOME"
SCHEDULER_VARIABLE = "SSVQ_SCHEDULER"

_PACKAGE = Path(__file__).parent.parent
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
"""Holds app.py, pages/ and sample_data/. A wheel carries them inside the package."""

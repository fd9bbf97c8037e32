"""Download buttons that make their file when clicked, and show the cause if that fails.

Streamlit's own button holds its file only until the next run of a page, and fails in silence.
"""

from collections.abc import Callable
from typing import Any

from ssvq.core import SsvqError
from ssvq.jobs import Call
from ssvq.project import Project
from ssvq.ui import components
from ssvq.ui.shell import background, endpoints, session
from ssvq.ui.shell.server import JOBS


def download_button(
    text: str, make: Callable[[], bytes | str], name: str, *, key: str, primary: bool = False
) -> None:
    """Draw a button that saves what `make` returns as a file called `name`.

    `make` runs on another thread, where it must not use Streamlit.
    """

    def contents(action: str) -> bytes:
        made = make()
        return made.encode() if isinstance(made, str) else made

    _draw(text, contents, name, key, primary)


def slow_download_button(
    text: str, project: Project, method: str, *args: Any, name: str, key: str
) -> None:
    """Draw a button that saves the bytes from a method of the project, made in the background.

    The button shows the method's progress, and can cancel it.
    """
    folder, task = project.folder, (key, session.tab().id)

    def contents(action: str) -> object:
        if action == "start":
            JOBS.retry(folder, task)
        background.obey(folder, task, action)
        job = JOBS.ensure(folder, task, call=Call(method, args))
        report = background.describe(job)
        if report["state"] == "failed":
            raise SsvqError(job.words)
        if report["state"] != "finished":
            return report
        JOBS.retry(folder, task)  # lets go of the file
        return job.result

    _draw(text, contents, name, key, primary=False)


def _draw(text: str, contents: Callable[[str], object], name: str, key: str, primary: bool) -> None:
    address = endpoints.offer(f"download {key}", contents)
    data = {"text": text, "name": name, "address": address, "primary": primary}
    components.mount("download", f"download {key}", data, width="content")

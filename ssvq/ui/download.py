"""A download button that makes its file when clicked, and shows the cause if that fails.

Streamlit's own button holds its file only until the next run of a page, and fails in silence.
"""

from collections.abc import Callable

from ssvq.ui import components, endpoints


def download_button(
    text: str, make: Callable[[], bytes | str], name: str, *, key: str, primary: bool = False
) -> None:
    """Draw a button that saves what `make` returns as a file called `name`.

    `make` runs on another thread, where it must not use Streamlit.
    """

    def contents(action: str) -> bytes:
        made = make()
        return made.encode() if isinstance(made, str) else made

    address = endpoints.offer(f"download {key}", contents)
    data = {"text": text, "name": name, "address": address, "primary": primary}
    components.mount("download", f"download {key}", data, width="content")

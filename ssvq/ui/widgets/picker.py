"""The class picker: a box for a class, a box for a note, and the buttons that act on them.

Streamlit's own boxes tell the server their text only after Enter, so a click on a button can act on
an earlier value. This component sends the text on screen together with the click.
"""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

import streamlit as st

from ssvq.core import InputError, tidy
from ssvq.project import Project
from ssvq.project.listing import class_options
from ssvq.ui import components
from ssvq.ui.shell import endpoints, session
from ssvq.ui.widgets import feedback


class Choice(NamedTuple):
    """What the boxes held when a button was pressed."""

    label: str
    note: str


class Button(NamedTuple):
    """One of a picker's buttons."""

    text: str
    store: Callable[[Project, Choice], Any]
    """Makes the change, and returns what the project's method returned."""
    needs: Literal["class", "existing", "text", "nothing"] = "class"
    """What the box must hold: any class, a class that exists, any text, or nothing."""
    warn: Callable[[Choice], str] | None = None
    """Returns a warning that the curator must accept first, or "" if there is none."""
    done: session.Done = ""
    default: str = ""
    """The class to store if the box is empty, or if the button needs nothing from it."""
    once_typed: str = ""
    """What the button says while the box holds text, if that changes what it does."""
    shortcut: str = ""
    tip: str = ""
    disabled: bool = False
    below: bool = False
    """Whether it stands in a second row, of three wide buttons."""


def class_picker(
    key: str,
    buttons: Sequence[Button],
    *,
    subject: object = None,
    prompt: str = "Find a class or name a new one",
    note: bool = False,
    value: str = "",
    instant: bool = False,
    keep: bool = False,
    draft: str = "",
) -> None:
    """Draw a class box with its buttons, and carry out their changes.

    Parameters
    ----------
    key
        Names the picker. Typed text stays for as long as the key, `value` and `draft` do.
    buttons
        The first is the main one, which Enter presses.
    subject
        Whatever the buttons act on. A click that was made on another subject is refused.
    prompt, value
        What the empty box says, and the text that it starts with.
    note
        Whether there is a box for a note.
    instant
        Whether choosing a class from the list presses the main button.
    keep
        Whether the boxes keep their text after a change is stored.
    draft
        Tells apart the texts typed for different things under one key.
    """
    tab, project = session.tab(), session.project()
    name, stamp = f"picker {session.key()} {key}", _stamp(subject)

    def handle(request: dict[str, Any] | None) -> bool:
        last = tab.answered.get(name, {})
        if not request or request["tab"] != tab.id or request["id"] == last.get("id"):
            return False
        tab.answered[name] = {"id": request["id"]} | _carry_out(request, buttons, stamp, key)
        return True

    data = {
        "tab": tab.id,
        "subject": stamp,
        "draft": f"{name} {value} {draft}",
        "classes": endpoints.offer("classes", lambda _: _classes(project)),
        "buttons": [_drawn(button) for button in buttons],
        "answered": tab.answered.get(name),
        "problem": feedback.refusal(key),
        "prompt": prompt,
        "note": note,
        "value": value,
        "instant": instant,
        "keep": keep,
    }

    def on_request() -> None:
        handle(st.session_state[components.widget_key(name)].get("request"))

    # Streamlit drops a callback if another run cuts in. The request is then still in the state.
    if handle(components.mount("picker", name, data, request=on_request).get("request")):
        st.rerun()


def _stamp(subject: object) -> str:
    """Return the short text by which the browser names a picker's subject."""
    if isinstance(subject, str):
        return subject
    return blake2b(repr(subject).encode(), digest_size=8).hexdigest()


def _classes(project: Project) -> dict[str, Any]:
    view = project.snapshot()
    return {"names": class_options(view), "keepCase": view.settings.keep_case}


def _drawn(button: Button) -> dict[str, Any]:
    shown = ("text", "needs", "default", "once_typed", "shortcut", "tip", "disabled", "below")
    return {name: getattr(button, name) for name in shown}


def _carry_out(
    request: dict[str, Any], buttons: Sequence[Button], subject: str, key: str
) -> dict[str, Any]:
    """Store what a request asks for. Return whether it was `stored`, or the `warning` to show."""
    pressed = tuple(request["button"])
    button = next((each for at, each in enumerate(buttons) if (at, each.text) == pressed), None)
    choice = Choice(tidy(request["label"]), request["note"].strip())
    if button is None or request["subject"] != subject:
        session.act(_refuse, at=key)
        return {}
    if button.warn and (warning := button.warn(choice)) not in ("", request["accepted"]):
        return {"warning": warning}
    return {"stored": session.act(lambda project: button.store(project, choice), button.done, key)}


def _refuse(project: Project) -> None:
    raise InputError("The page changed as you clicked, so nothing was stored. Look, and try again.")

"""Our own Streamlit components. Each is a script in this folder, with `shared.js` put before it."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal

import streamlit as st


def script(name: str) -> str:
    """Return the text of one of this folder's scripts."""
    return Path(__file__).with_name(f"{name}.js").read_text("utf-8")


@cache
def _component(name: str) -> Callable[..., Any]:
    code = script("shared") + script(name)
    return st.components.v2.component(f"ssvq_{name}", js=code, isolate_styles=False)


def widget_key(key: str) -> str:
    """Return the key under which a component's state is kept. Streamlit refuses `__` in it."""
    return re.sub("_(?=_)", "_-", key)


def mount(
    name: str,
    key: str,
    data: dict[str, Any],
    width: Literal["stretch", "content"] = "stretch",
    **callbacks: Callable[[], None],
) -> Any:
    """Draw a component and return its state. Each callback is named after the value it follows."""
    handlers = {f"on_{value}_change": callback for value, callback in callbacks.items()}
    return _component(name)(key=widget_key(key), data=data, width=width, **handlers)

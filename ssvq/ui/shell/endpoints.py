"""Functions that a page's components call over HTTP, without running the page again.

Downloads, the class list and progress come this way. Each has an address that cannot be guessed,
which lasts as long as the browser tab's session does.
"""

import logging
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from ssvq.core import SsvqError


@dataclass
class Endpoint:
    """A function that takes the request's `action`, and returns bytes or something for JSON."""

    function: Callable[[str], object]
    token: str = field(default_factory=secrets.token_urlsafe)


_OPEN: WeakValueDictionary[str, Endpoint] = WeakValueDictionary()


def prefix() -> str:
    """Return the path that every endpoint's address begins with."""
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"/{base}/_ssvq/" if base else "/_ssvq/"


def offer(name: str, function: Callable[[str], object]) -> str:
    """Return the address at which this tab can call `function`, which replaces any of that name.

    The function runs on another thread, where it must not use Streamlit.
    """
    key = st.session_state.get("project"), name
    endpoint = st.session_state.setdefault("endpoints", {}).setdefault(key, Endpoint(function))
    endpoint.function, _OPEN[endpoint.token] = function, endpoint
    return prefix() + endpoint.token


def answer(request: Request) -> Response:
    """Call the function that a request names. A failure is answered with its cause, as text."""
    if (endpoint := _OPEN.get(request.path_params["token"])) is None:
        return PlainTextResponse("This page has lost touch with ssvq. Reload it.", 410)
    try:
        found = endpoint.function(request.query_params.get("action", ""))
    except SsvqError as error:
        return PlainTextResponse(str(error), 409)
    except MemoryError:
        return PlainTextResponse("There is not enough memory for this.", 500)
    except Exception as error:
        logging.getLogger(__name__).exception("A request failed")
        return PlainTextResponse(f"{type(error).__name__}: {error}", 500)
    if isinstance(found, bytes):
        return Response(found, media_type="application/octet-stream")
    return JSONResponse(found)

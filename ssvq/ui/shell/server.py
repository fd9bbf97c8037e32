"""What all visitors share, and the checks that keep the server private."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ssvq.jobs import Jobs
from ssvq.ui.shell import endpoints

JOBS = Jobs()
POLICY = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self';"
    " frame-ancestors 'self'"
)
"""Browsers refuse to fetch anything from elsewhere, whatever a page might come to hold."""


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    """Start a worker with the server, so that the first job does not wait for one."""
    JOBS.warm_up()
    yield


def routes() -> list[Route]:
    """Return the address at which our components call the server."""
    return [Route(endpoints.prefix() + "{token}", endpoints.answer, methods=["POST"])]


def middleware() -> list[Middleware]:
    """Return the checks on every request. Streamlit itself checks the Host of WebSockets only."""
    hosts = st.get_option("server.allowedHosts")
    return [Middleware(TrustedHostMiddleware, allowed_hosts=hosts), Middleware(_OwnPagesOnly)]


class _OwnPagesOnly:
    """Refuse requests from other sites' pages, and add the content policy to every response.

    Given a foreign Origin, Streamlit would ask an outside service for its own address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = POLICY
            await send(message)

        headers = Headers(raw=scope.get("headers", []))
        if "origin" not in headers or urlsplit(headers["origin"]).netloc == headers.get("host"):
            await self._app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse("Foreign origin", 403)(scope, receive, send)

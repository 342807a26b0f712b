"""The web application: OpenEnv's own, behind guards against web pages and large requests."""

from collections.abc import Sequence
from functools import partial

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, PlainTextResponse
from openenv.core.env_server.http_server import create_fastapi_app
from openenv.core.env_server.types import ConcurrencyConfig
from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from nestsmith.errors import Error
from nestsmith.serve.models import PassAction, PassObservation, PassState
from nestsmith.serve.session import NAME, PassOrderSession
from nestsmith.tasks import Cost

MAX_SESSIONS = 64
IDLE_SECONDS = 3600.0
MAX_MESSAGE_BYTES = 64 * 1024
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")


class SameOriginOnly:
    """Refuses what a browser sends for another site's page. CORS would not stop its WebSockets."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        if "origin" not in headers or headers["origin"].partition("://")[2] == headers.get("host"):
            await self.app(scope, receive, send)
        else:
            await PlainTextResponse("Pages of other sites may not use this server", 403)(scope, receive, send)


def create_app(
    *,
    cost: Cost = "runtime",
    max_sessions: int = MAX_SESSIONS,
    idle_seconds: float = IDLE_SECONDS,
    allowed_hosts: Sequence[str] = LOOPBACK_HOSTS,
) -> FastAPI:
    """`allowed_hosts` are the names by which clients may call the server, or "*" for any."""
    app = create_fastapi_app(
        partial(PassOrderSession, cost),
        PassAction,
        PassObservation,
        state_cls=PassState,
        env_name=NAME,
        concurrency_config=ConcurrencyConfig(max_concurrent_envs=max_sessions, session_timeout=idle_seconds),
    )
    app.add_exception_handler(Error, _refuse)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_MESSAGE_BYTES)
    app.add_middleware(SameOriginOnly)
    # A page could otherwise make its own site's name resolve to this machine.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=allowed_hosts)
    return app


def _refuse(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 422)

"""The application: `uvicorn gaintree.server.main:app`."""

import asyncio
import functools
import gc
import sys
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from gaintree.domain.threads import working_alone
from gaintree.server import logs
from gaintree.server.api import problems
from gaintree.server.api.background import AS_MANY_AS_NEEDED
from gaintree.server.api.bodies import EXAMPLES
from gaintree.server.api.gateway.gateway import Gateway
from gaintree.server.api.gateway.stalls import StallWatch
from gaintree.server.api.openapi.document import describe
from gaintree.server.api.routes import (
    aliases,
    jobs,
    models,
    open_inference,
    operations,
    predictions,
    segments,
)
from gaintree.server.services.service import Service
from gaintree.server.settings import Settings
from gaintree.server.web.page import add_page

# How long a thread that is busy in Python may keep a prediction waiting.
SWITCH_SECONDS = 0.0005
COLLECT_AFTER = 20_000  # new objects; a batch of rows makes thousands, and frees them by itself


def create_app(settings: Settings) -> FastAPI:
    service = Service(settings)
    stalls = StallWatch(settings.stall_timeout)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        logs.configure()
        sys.setswitchinterval(SWITCH_SECONDS)
        # The gateway's queries run here, and must not be queued behind those that wait to write.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(AS_MANY_AS_NEEDED))
        # This is the event loop's thread, which must never wait for another, or for the log.
        with service.running(), stalls.running(), working_alone(), logs.written_in_background():
            gc.freeze()  # what start-up made lives for good, so collections need not walk it
            gc.set_threshold(COLLECT_AFTER)
            gc.enable()  # `gaintree serve` starts without it
            yield

    app = FastAPIOffline(
        title="Gaintree",
        version=version("gaintree"),
        lifespan=lifespan,
        docs_url=None,  # the page's own, on the Swagger UI that this serves
        redoc_url=None,
        static_url="/static-docs",
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        # Its checks would cost a prediction a sixth more, and its exception logs could hold cells.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    for resource in (models, predictions, segments, aliases, jobs, open_inference, operations):
        app.include_router(resource.router)
    add_page(app, EXAMPLES)
    for error in problems.HANDLED:
        app.add_exception_handler(error, problems.handle_refusal)
    app.add_exception_handler(Exception, problems.handle_fault)
    app.openapi = functools.cache(lambda: describe(app, service))  # type: ignore[method-assign]
    app.build_middleware_stack = lambda: _middleware_stack(app, service, stalls)  # type: ignore[method-assign]
    return app


def _middleware_stack(app: FastAPI, service: Service, stalls: StallWatch) -> ASGIApp:
    """The gateway stands outside the framework's own middleware, which a prediction need not pass
    through, and inside any that `add_middleware` was given, which must see every request."""
    added = app.user_middleware
    app.user_middleware = []  # so that the framework builds its stack without them
    stack: ASGIApp = Gateway(FastAPI.build_middleware_stack(app), service, stalls)
    app.user_middleware = added
    for middleware, arguments, options in reversed(added):
        stack = middleware(stack, *arguments, **options)
    return stack


app = create_app(Settings())

"""The commands that work on the database itself: serve, worker and keys."""

import argparse
import gc
import json
import logging
import os
import shutil
import signal
import sys
import threading

from pydantic import ValidationError

from gaintree.errors import GaintreeError, UnavailableError
from gaintree.server import logs
from gaintree.server.services.keys import Keys
from gaintree.server.settings import Settings

FAILURES = (GaintreeError, ValidationError)

log = logging.getLogger(__name__)


def serve(arguments: argparse.Namespace) -> None:
    gc.disable()  # loading the libraries makes no garbage, and collecting slows it by a tenth
    import uvicorn

    from gaintree.server.api.gateway.access import is_loopback
    from gaintree.server.api.gateway.protocol import HttpProtocol
    from gaintree.server.services.metrics import shared_folder

    logs.configure()
    keys = _keys()
    is_exposed = not is_loopback(arguments.host) and Settings().api_key is None
    if is_exposed and (first := keys.create_first()):
        print(
            f"Gaintree listens beyond this machine, so it made an admin key. It is shown only now:"
            f"\n\n    {first['key']}\n\nSend it as the header Authorization: Bearer <key>.",
            flush=True,
        )
    keys.database.engine.dispose()
    if arguments.workers > 1:
        gc.enable()
    # uvicorn passes the signal on once it has stopped. That is no failure.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        uvicorn.run(
            "gaintree.server.main:app",
            host=arguments.host,
            port=arguments.port,
            workers=arguments.workers,
            http=HttpProtocol,
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,  # longer than a load balancer's, which must be first to close
            timeout_worker_healthcheck=60,
        )
    finally:
        shutil.rmtree(shared_folder(os.getpid()), ignore_errors=True)


def work(_arguments: argparse.Namespace) -> None:
    from gaintree.server.services.service import Service

    logs.configure()
    _keys().database.engine.dispose()
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    with Service(Settings()).running():
        log.info("The worker is ready.")
        while not stop.wait(1):
            pass


def create_key(arguments: argparse.Namespace) -> None:
    made = _keys().create(arguments.scope, arguments.name)
    if not arguments.json:
        print(f"Made the {made['scope']} key {made['id']}. It is shown only now:", file=sys.stderr)
    print(json.dumps(made) if arguments.json else made["key"])


def list_keys(arguments: argparse.Namespace) -> None:
    keys = _keys().every()
    lines = (f"{k['id']}  {k['scope']:7}  {k['created_at'][:19]}  {k['name'] or ''}" for k in keys)
    print(json.dumps(keys) if arguments.json else "\n".join(lines) or "There are no keys.")


def revoke_key(arguments: argparse.Namespace) -> None:
    _keys().revoke(arguments.id)
    print(json.dumps({"revoked": arguments.id}) if arguments.json else f"Revoked {arguments.id}.")


def _keys() -> Keys:
    """The keys of a database that is reachable and migrated."""
    try:
        return Keys.at(Settings().database_url.get_secret_value())
    except UnavailableError as error:
        cause = str(getattr(error.__cause__, "orig", error)).partition("\n")[0]
        raise UnavailableError(f"The database cannot be opened: {cause}") from None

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

    from gaintree.server.api.gateway.protocol import HttpProtocol
    from gaintree.server.services.metrics import shared_folder

    logs.configure()
    keys = _keys()
    _make_first_key_if_exposed(keys, arguments.host)
    keys.database.engine.dispose()
    if arguments.workers > 1:  # this process only supervises; one that serves enables it when ready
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


def _make_first_key_if_exposed(keys: Keys, host: str) -> None:
    from gaintree.server.api.gateway.access import is_loopback

    if is_loopback(host) or Settings().api_key is not None:
        return
    if first := keys.create_first():
        print(
            f"Gaintree listens beyond this machine, so it made an admin key. It is shown only now:"
            f"\n\n    {first['key']}\n\nSend it as the header Authorization: Bearer <key>.",
            flush=True,
        )


def work(_arguments: argparse.Namespace) -> None:
    from gaintree.server.services.service import Service

    logs.configure()
    _keys().database.engine.dispose()  # a database that cannot be opened fails here, in one line
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    with Service(Settings()).running():
        log.info("The worker is ready.")
        while not stop.wait(1):  # on Windows, no signal interrupts a wait without a timeout
            pass


def create_key(arguments: argparse.Namespace) -> None:
    made = _keys().create(arguments.scope, arguments.name)
    if arguments.json:
        print(json.dumps(made))
        return
    print(f"Made the {made['scope']} key {made['id']}. It is shown only now:", file=sys.stderr)
    print(made["key"])


def list_keys(arguments: argparse.Namespace) -> None:
    keys = _keys().every()
    if arguments.json:
        print(json.dumps(keys))
    elif not keys:
        print("There are no keys.")
    else:
        for key in keys:
            to_the_second = key["created_at"].partition(".")[0]
            print(f"{key['id']}  {key['scope']:7}  {to_the_second}  {key['name'] or ''}")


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

"""The `gaintree` command, in a process where everything that can be waited for is taken.

Files in its folder steer it. While `hold` is there, heavy work that starts waits for its caller to
leave, and then goes on. While `stuck` is there, no write to the log returns.
"""

import functools
import sys
import threading
from pathlib import Path

from gaintree.cli import main
from gaintree.domain import threads
from gaintree.domain.progress import Progress
from tests.support.processes import until

real_run, real_helpers = Progress.run, threads._helpers
real_get = functools.cached_property.__get__


def note(event):
    with Path("events").open("a") as events:
        events.write(f"{event}\n")


def run(progress, work):
    def held():
        note("held")
        until(lambda: progress.is_cancelled, pause=0.1)
        result = work()
        note("finished")
        return result

    return real_run(progress, held if Path("hold").exists() else work)


def is_on_the_loop():
    return threading.current_thread() is threading.main_thread() and Path("ready").exists()


def helpers(*arguments):
    assert not is_on_the_loop(), "the event loop shared out work"
    return real_helpers(*arguments)


def get(self, instance, owner=None):
    is_ours = type(instance).__module__.startswith("gaintree")
    assert not (is_ours and is_on_the_loop()), "the event loop took a cached property's lock"
    return real_get(self, instance, owner)


class Log:
    def __getattr__(self, name):
        return getattr(sys.__stderr__, name)

    def write(self, text):
        until(lambda: not Path("stuck").exists(), seconds=600)
        return sys.__stderr__.write(text)


if __name__ == "__main__":
    Progress.run, threads._helpers, functools.cached_property.__get__ = run, helpers, get
    sys.stderr = Log()
    threads.use_threads(2)
    for_ever = (lambda _: threading.Event().wait(), range(2))
    threading.Thread(target=threads.in_parallel, args=for_ever, daemon=True).start()
    sys.exit(main())

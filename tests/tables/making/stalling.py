"""A decoder that never ends. It has its own module, so that its process imports little."""

import os
import signal


def stall(data, limits, folder):
    (folder / str(os.getpid())).touch()
    signal.pause()

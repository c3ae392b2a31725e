"""The pickles of release 0.2.0 look for `load` here."""

from gaintree.python.local import load

__all__ = ["load"]

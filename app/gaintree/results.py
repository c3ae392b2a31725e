"""The pickles of release 0.2.0 look for `Model` here."""

from gaintree.client import Model

__all__ = ["Model"]

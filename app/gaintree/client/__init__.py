"""The client of a Gaintree server."""

from gaintree.client.client import Client

__all__ = ["Client"]

"""The client of a Gaintree server."""

from gaintree.client.client import Client
from gaintree.client.model import Model

__all__ = ["Client", "Model"]

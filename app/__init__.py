"""The Gaintree service."""

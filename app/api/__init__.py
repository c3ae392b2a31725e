"""The HTTP interface: a router for each resource."""

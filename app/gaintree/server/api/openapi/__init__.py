"""The OpenAPI document: what the routes declare, with what holds for them all."""

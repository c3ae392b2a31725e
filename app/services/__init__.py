"""The use cases. They know the database and the engine, and nothing of HTTP."""

"""The compiled inner loops. They allocate nothing: the caller passes in every array."""

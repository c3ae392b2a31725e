"""The engine: decision trees on NumPy and Numba, with no web, database or file format in it."""

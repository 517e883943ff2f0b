"""Immutable problems and plans, and the checker. NumPy only."""

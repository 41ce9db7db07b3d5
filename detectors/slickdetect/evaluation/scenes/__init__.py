"""Measures a finished model end to end, on scenes whose verdict is known."""

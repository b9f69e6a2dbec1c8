"""Keeps a wiki healthy: lint, review, merge, rename and forget."""

"""Captured conversations, from the archive to the parts of their pages."""

"""Compile daily logs into a cited Markdown wiki."""

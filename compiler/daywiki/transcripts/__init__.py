"""Reads the transcripts of Claude Code and Codex."""

"""Writes a smaller transcript to carry on in, and a drawer with all that it leaves out."""

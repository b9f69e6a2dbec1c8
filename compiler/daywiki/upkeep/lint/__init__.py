"""Finds what is wrong with a wiki, and mends what is safe to mend. Start at `run.py`."""

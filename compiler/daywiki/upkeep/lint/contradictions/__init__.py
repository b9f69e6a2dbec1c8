"""The one rule that asks a model. Start at `rule.py`."""

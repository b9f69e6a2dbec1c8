"""Notes that are made without a model."""

"""What `--fix` does besides settling conflicts. Each gives changes, and writes nothing."""

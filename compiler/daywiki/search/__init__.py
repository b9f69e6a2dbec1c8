"""Full-text search over a wiki."""

"""Looks inside conversations, and shrinks them."""

"""Files as they were at a line of a conversation."""

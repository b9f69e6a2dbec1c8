"""Turns conversations into log entries. This file stays empty, so that hooks start fast."""

"""From pending log entries to cited articles."""

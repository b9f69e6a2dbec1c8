"""The change in knowledge between two versions of a wiki, and taking parts of it back."""

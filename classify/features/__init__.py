"""The feature groups, listed in `registry`."""

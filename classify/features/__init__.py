"""Feature groups: one scikit-learn transformer a file, listed in `registry`."""

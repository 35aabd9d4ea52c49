"""Rows from any number of files, joined into one corpus."""

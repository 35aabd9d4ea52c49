"""Telling which table a file holds, and what each of its columns means."""

"""The stack of SVMs: how it scores, how it is fitted, and its file."""

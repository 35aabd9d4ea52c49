"""The error for an output that cannot be written as asked."""


class ExportError(ValueError):
    """An unknown format, a missing folder, or more rows than the format holds."""

"""Tables out to files; charts and HTML reports."""

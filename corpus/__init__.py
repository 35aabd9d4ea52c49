"""Users' files in, four plain tables out."""

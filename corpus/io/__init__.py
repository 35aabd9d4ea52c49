"""Files as bytes and lines, rows as chunks, and posts that do not fit in memory."""

"""One reader a format. Each yields chunks of raw cells."""

"""Read-only pages and a JSON API over the store."""

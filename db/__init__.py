"""The store: its schema, its views and every SQL statement."""

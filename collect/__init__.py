"""From an account's handle to a corpus of its followers."""

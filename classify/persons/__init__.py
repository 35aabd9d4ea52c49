"""Whether an account is one person, and so can have a gender."""

"""What a profile says: declared pronouns, self-descriptions, and whether it is one person's."""

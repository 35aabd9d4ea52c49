"""The model that ships with Entourage, in `data/`, and how it adapts to a corpus."""

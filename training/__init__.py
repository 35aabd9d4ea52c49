"""Scripts that train the weights that Entourage ships. They are not installed."""

FEWEST_USERS = 20
"""A word or a piece of one that fewer users wrote could point to them, and is not kept."""

"""Scripts that train the weights that Entourage ships. They are not installed."""

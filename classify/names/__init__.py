"""What display names and handles say of gender."""

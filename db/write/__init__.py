"""Every statement that changes the store."""

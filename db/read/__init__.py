"""Every statement that answers a question from the store."""

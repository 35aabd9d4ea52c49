"""What people's names and declared pronouns say of their gender, with no training."""

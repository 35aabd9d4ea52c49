"""A group's make-up, corrected for the classifier's errors."""

"""Raw cells into counts, times, labels and handles."""

"""All that is known of some users, ready to be counted, and how it is built from a corpus."""

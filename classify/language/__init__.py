"""From tokens to words, and from words to the categories of a lexicon."""

"""Pure rules that turn facts and articles into a celebrity's attributes."""

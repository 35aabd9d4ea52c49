"""How good a classifier is: cross-validation, its measures, and the papers' tables."""

"""Sources of facts, the rules that derive attributes from them, and the worker."""

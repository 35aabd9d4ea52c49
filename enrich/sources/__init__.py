"""Where facts come from. Every source yields the records of `core.records`."""

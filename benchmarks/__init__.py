"""Whole commands timed beside their peers. Run one as `python -m benchmarks.NAME`."""

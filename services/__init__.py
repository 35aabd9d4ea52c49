"""Pacing, retries and faults for any HTTP service."""

"""The demo's example: real public accounts, and synthetic users who follow them."""

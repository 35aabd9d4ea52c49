"""What every layer shares: errors, platforms, identity, attributes and records."""

"""The command line: options in, one call of the API, output out."""

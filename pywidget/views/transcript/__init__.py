"""A conversation as nodes."""

"""Writes TypeScript from Python's own definitions, so that each is made once."""

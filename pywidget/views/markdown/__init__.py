"""A model's markdown as nodes."""

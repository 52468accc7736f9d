"""Writes docs/reference/ from the source. `python -m scripts.reference --help` says how."""

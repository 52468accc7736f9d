"""Adds the assistant to a site that has been built: the command, and its two wrappers."""

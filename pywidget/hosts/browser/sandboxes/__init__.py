"""Sandboxes, as the agent's worker sees them. `web/sandbox/` says how they are isolated."""

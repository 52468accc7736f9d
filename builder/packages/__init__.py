"""Python packages for the browser: resolved, locked, downloaded and compiled."""

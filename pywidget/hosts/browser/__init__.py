"""The Python side of the two workers. It reaches JavaScript only through the bridge."""

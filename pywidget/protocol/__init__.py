"""The shapes in which data crosses a boundary: JSON, messages, a model's stream, the /ai wire."""

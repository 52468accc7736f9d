"""Files that a user attaches to a question. The model gets a profile of each, never the file."""

"""A conversation's record: a tree of entries, its branches, and the saving of it.

Nothing in a record is replaced. An edit, a regeneration, a retry or a second writer adds a branch.
The list of messages that the page, the model and the wire know is a projection of one branch.
"""

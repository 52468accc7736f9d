"""`[search]`: the index of a folder of built HTML."""

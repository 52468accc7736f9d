"""`run_python`: a model's code, run where it can reach nothing. Only a browser has such a place."""

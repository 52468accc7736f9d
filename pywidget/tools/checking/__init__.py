"""What `validation` adds to jsonschema: a time limit, patterns that never backtrack, formats."""

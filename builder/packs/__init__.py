"""The large files that the workers download: packs of Python code, and the WebAssembly."""

"""Build steps that run inside Pyodide. Each has `async main(job)`, and takes and returns JSON.

A result with the key `error` stops the build with that message.
"""

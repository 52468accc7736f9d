"""What the core needs from CPython: HTTP, MCP, threads and settings.

Nothing is exported here. The libraries behind these modules are slow to import, so each host
imports only the modules that it uses.
"""

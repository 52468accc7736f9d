"""The programs that a build fetches and runs: pip, Node and npm, esbuild, and Pyodide."""

from .node import NODE, install_packages
from .pinned import BUILDER, WEB, Toolchain, get_toolchain

__all__ = ["BUILDER", "NODE", "WEB", "Toolchain", "get_toolchain", "install_packages"]

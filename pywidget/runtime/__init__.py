"""One run of the agent: ask the model, run the tools that it picks, and ask again."""

from .hooks import HookFailure
from .interceptors import Invocation, ModelInterceptor, NextModel, NextTool, ToolInterceptor
from .options import RuntimeOptions
from .runtime import Runtime

__all__ = [
    "HookFailure",
    "Invocation",
    "ModelInterceptor",
    "NextModel",
    "NextTool",
    "Runtime",
    "RuntimeOptions",
    "ToolInterceptor",
]

"""`pywidget eval`: runs the conversations of a file, and says which went as expected."""

from .cases import Case, read_cases
from .command import EvalOptions, evaluate

__all__ = ["Case", "EvalOptions", "evaluate", "read_cases"]

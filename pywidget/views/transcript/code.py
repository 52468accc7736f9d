"""The code of a call to `run_python`, also while the model is still writing it."""

import json
import re

from ..markdown.lazy import Answers
from ..nodes import Node, element

# As far as the string has whole escapes.
_CODE_SO_FAR = re.compile(r'"code"\s*:\s*"((?:[^"\\]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+)')


def codes_so_far(arguments: str) -> list[str]:
    """`arguments` is the JSON of one call after another, and may break off anywhere."""
    return [json.loads(f'"{each}"', strict=False) for each in _CODE_SO_FAR.findall(arguments)]


def render_code(code: str, answers: Answers) -> Node:
    """Highlighted, as it would be in an answer."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    nodes = answers.finished(f"{fence}python\n{code.strip()}\n{fence}")
    return element("div", *nodes, class_="markdown")

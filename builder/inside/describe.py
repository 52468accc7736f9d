"""Loads a project exactly as the tools' worker will, and describes its tools and its script."""

import json
import shutil
import traceback
from pathlib import Path
from typing import Any

from pywidget.browser.tools_worker import open_project
from pywidget.errors import ConfigError
from pywidget.shapes import dumps


async def main(job: dict[str, Any]) -> dict[str, Any]:
    archives = {name: str(shutil.copy(f"/work/{name}.zip", "/tmp")) for name in job["packs"]}
    try:
        toolbox, script = open_project(archives["project"], archives.get("requirements"))
    except (Exception, SystemExit) as error:
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        return {"problem": _explain(error), "missing": missing}
    return {"tools": json.loads(dumps(toolbox.definitions)), "script": script and script.questions}


def _explain(error: BaseException) -> str:
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    text = str(error)
    if isinstance(error, SyntaxError):
        places, text = [*places, (error.filename or "", error.lineno)], error.msg
    if not isinstance(error, ConfigError):
        text = f"{type(error).__name__}: {text}"
    for file, line in reversed(places):
        if Path(file).is_relative_to(project := "/tmp/project/files"):
            return f"{Path(file).relative_to(project)}, line {line}: {text}"
    return text

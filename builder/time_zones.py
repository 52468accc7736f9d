"""Whether a project's tools need the time zone data, which a browser's Python does not have."""

import re

from .archives import Files

# pydantic only knows `ZoneInfo` as a type, and a project that uses it so names the module itself.
_NO_SIGN = re.compile(r"^pydantic(_core)?/|(^|/)tests?/")


def lacks_time_zones(project_files: Files, requirements: Files) -> bool:
    if "tzdata/__init__.pyc" in requirements:
        return False
    libraries = {name: code for name, code in requirements.items() if not _NO_SIGN.search(name)}
    # Bytecode has the names that it imports as plain text.
    return any(
        b"zoneinfo" in code or b"tzdata" in code
        for name, code in (project_files | libraries).items()
        if name.endswith((".py", ".pyc"))
    )

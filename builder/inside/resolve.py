"""Resolves requirements with micropip, and copies what it installed to /work/site."""

import json
import shutil
import site
import sys
from typing import Any

# These say where a wheel came from, which can be a private index with a password in its URL.
_INSTALLER_NOTES = shutil.ignore_patterns("PYODIDE_*", "INSTALLER", "RECORD", "__pycache__")


async def main(job: dict[str, Any]) -> dict[str, Any]:
    sys.path.append("/toolchain")
    import micropip

    sys.path.remove("/toolchain")
    try:
        await micropip.install(job["requirements"], index_urls=job["index"])
    except Exception as error:
        reason = str(error).strip().splitlines()[0]
        return {"error": f"The requirements cannot be installed for the browser: {reason}"}
    shutil.copytree(site.getsitepackages()[0], "/work/site", ignore=_INSTALLER_NOTES)
    packages = json.loads(micropip.freeze())["packages"]
    return {"hashes": {name: package["sha256"] for name, package in packages.items()}}

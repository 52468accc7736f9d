"""Finds wheels with micropip, and saves them in /job/wheels.

It uses the layer below `micropip.install`, which tells which files it chose. The version is pinned.
"""

import sys
from pathlib import Path
from typing import Any


async def main(job: dict[str, Any]) -> dict[str, Any]:
    sys.path.append("/toolchain")
    from micropip import package_index
    from micropip._compat import compatibility_layer
    from micropip._vendored.packaging.src.packaging.markers import default_environment
    from micropip.transaction import Transaction

    # Or the toolchain's own packages would count as installed.
    sys.path.remove("/toolchain")
    compatibility_layer.lockfile_packages = job["distribution"]
    transaction = Transaction(
        compatibility_layer,
        ctx=default_environment(),
        ctx_extras=[],
        keep_going=False,
        deps=True,
        pre=False,
        fetch_kwargs={},
        index_urls=job["index"] or package_index.DEFAULT_INDEX_URLS,
        constraints=job["constraints"],
    )
    # The distribution's packages were built against each other.
    transaction.search_pyodide_lock_first = True
    try:
        await transaction.gather_requirements(job["requirements"])
        for name, file in job["files"].items():
            transaction.wheels += await _exactly(transaction, name, file)
    except Exception as error:
        reason = (str(error).strip() or repr(error)).splitlines()[0]
        # A requirement fails along with each one that led to it, and the innermost is first.
        return {"problem": reason, "failed": [each.name for each in transaction.failed]}
    for wheel in transaction.wheels:
        Path("/job/wheels", wheel.filename).write_bytes(wheel._data)
    return {
        "wheels": [[w.name, str(w.version), w.filename, w.sha256] for w in transaction.wheels],
        "distributed": [package.name for package in transaction.pyodide_packages],
    }


async def _exactly(transaction: Any, name: str, file: str) -> list[Any]:
    """By its name, since a release can gain another wheel later."""
    from micropip.package_index import query_package

    layer = transaction._compat_layer
    project = await query_package(name, transaction.index_urls, compat_layer=layer, fetch_kwargs={})
    for wheel in (wheel for release in project.releases.values() for wheel in release):
        if wheel.filename == file:
            await wheel.download({}, layer)
            return [wheel]
    raise ValueError(f"The index does not have {file}.")

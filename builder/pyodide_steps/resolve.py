"""Works out with micropip which wheels are needed, and has pip put each in /job/wheels.

It uses the layer below `micropip.install`, which tells which files it chose. The version is pinned.
"""

import json
import sys
from pathlib import Path
from typing import Any

_WHEELS = Path("/job/wheels")


async def main(job: dict[str, Any]) -> dict[str, Any]:
    sys.path.append("/toolchain")
    from micropip._compat import compatibility_layer
    from micropip._vendored.packaging.src.packaging.markers import default_environment
    from micropip.transaction import Transaction
    from node_host import run  # type: ignore[import-not-found]

    # Otherwise the toolchain's own packages would count as installed.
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
        index_urls=[],
        constraints=job["constraints"],
    )
    pip_failures: list[str] = []

    async def add_from_index(requirement: Any) -> None:
        # Without its marker, which pip would judge by this machine.
        wanted = f"{requirement.name}{requirement.specifier}"
        before = set(_WHEELS.iterdir())
        # After a failure the others would only wait for the same index.
        if not pip_failures:
            output = run(json.dumps(job["pip"]), wanted)
            for wheel in set(_WHEELS.iterdir()) - before:
                await transaction.add_requirement_from_url(f"emfs:{wheel}", requirement.extras)
                return
            pip_failures.append(output)
            raise ValueError(f"pip finds no wheel of {wanted} that runs there.")

    transaction._add_requirement_from_package_index = add_from_index
    # Prefer the distribution's packages, which were built against each other.
    transaction.search_pyodide_lock_first = True
    try:
        await transaction.gather_requirements(job["requirements"])
    except Exception as error:
        reason = (str(error).strip() or repr(error)).splitlines()[0]
        # A requirement fails along with each one that led to it, and the innermost is first.
        failed = [each.name for each in transaction.failed]
        return {"problem": reason, "failed": failed, "pip": pip_failures}
    # micropip itself fetches a wheel that another one requires by its URL.
    for wheel in transaction.wheels:
        (_WHEELS / wheel.filename).write_bytes(wheel._data)
    return {
        "wheels": [[each.name, str(each.version), each.filename] for each in transaction.wheels],
        "distributed": [package.name for package in transaction.pyodide_packages],
    }

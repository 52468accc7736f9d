"""Pyodide's own distribution as the default source. A mirror takes the place of its site."""

import json
from uuid import uuid4

import pytest
from support.http import static_host
from support.packages import stand_in_distribution

from builder.errors import BuildError
from builder.packages import distribution
from builder.packages.requirements import locked_for_sandbox
from builder.project import load_project
from builder.toolchain import get_toolchain


def test_it_is_used_for_what_the_index_lacks_and_by_the_pinned_hashes(
    project, tmp_path, monkeypatch
):
    # Bytes that no earlier run has left in the cache.
    module = f"# {uuid4()}"
    # The index has psycopg2-binary only for other platforms, as it has pandas.
    mirror = stand_in_distribution(
        tmp_path / "mirror",
        psycopg2_binary=({"psycopg2.py": module}, ["pq"]),
        pq=({"pq.py": module}, []),
        six=({"six.py": module}, []),
    )
    listing = json.loads((mirror / "pyodide-lock.json").read_text())
    (mirror / "pyodide-lock.json").unlink()
    loaded = load_project(folder := project(""), tmp_path / "out")

    def locked(*requirements):
        packages = locked_for_sandbox(get_toolchain(), loaded, requirements, [])
        return {each.name: each.source for each in packages}

    with static_host(mirror) as url:
        monkeypatch.delenv("PYWIDGET_PYODIDE_PACKAGES", raising=False)
        monkeypatch.setattr(distribution, "official_location", lambda _: url)
        monkeypatch.setattr(distribution, "official_listing", lambda _: listing)
        assert locked("six") == {"six": "index"}

        [wheel] = mirror.glob("pq-*")
        content, source = wheel.read_bytes(), distribution.Distribution(get_toolchain(), loaded)
        [package] = source.with_dependencies(["pq"], ())
        wheel.unlink()
        with pytest.raises(BuildError, match=r"pq-1\.0.*set it to use a mirror.*404"):
            source.fetch(package)
        wheel.write_bytes(content + b" ")
        with pytest.raises(BuildError, match="other bytes than expected"):
            source.fetch(package)
        wheel.write_bytes(content)
        assert locked("psycopg2-binary") == {"psycopg2-binary": "pyodide", "pq": "pyodide"}
    assert "://" not in (folder / "pywidget.lock").read_text()

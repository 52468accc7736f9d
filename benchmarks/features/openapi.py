"""A build of an API with 1,000 operations, once the toolchain is in the cache."""

import json
import time
from pathlib import Path
from typing import Any

import yaml

from tests.support.builds import pywidget
from tests.support.sites import SITES

from ..harness import Figure, Lab, Readings, require

MADE_UP = {kind: Figure(f"A build from {kind.upper()}", "s") for kind in ("json", "yaml")}
PUBLIC = Figure("A build from a public file", "s")
_FIELDS = 25
_DIRECTUS = SITES / "node_modules/@directus/specs/dist/openapi.json"
_GITHUB = SITES / "node_modules/@octokit/openapi/generated/api.github.com.json"


def measure(lab: Lab) -> Readings:
    _build_made_up(lab, 5, "json")
    for _ in lab.runs:
        for suffix, figure in MADE_UP.items():
            for count in (5, 1_000):
                yield figure.of(f"{count:,} operations", _build_made_up(lab, count, suffix))
        yield PUBLIC.of("Directus, 136 operations", _build(lab, _DIRECTUS, 136))
        yield PUBLIC.of("GitHub, 1,233 operations", _build(lab, _GITHUB, 1_233))


def _build_made_up(lab: Lab, operations: int, suffix: str) -> float:
    path, text = lab.new_folder() / f"api.{suffix}", json.dumps(_specification(operations // 5))
    # Through JSON, so that the YAML has no aliases to spare its reader work.
    text = text if suffix == "json" else yaml.dump(json.loads(text), Dumper=yaml.CSafeDumper)
    path.write_text(text, encoding="utf-8")
    return _build(lab, path, operations)


def _build(lab: Lab, spec: Path, operations: int) -> float:
    folder, settings = lab.new_folder(), f'[openapi]\nspec = "{spec.as_posix()}"'
    (folder / "pywidget.toml").write_text(settings, encoding="utf-8")
    started = time.perf_counter()
    process = pywidget("build", cwd=folder)
    seconds = time.perf_counter() - started
    require(process.returncode == 0, process.stderr[-500:])
    require(process.stdout.count("\n  api.") == operations, "an operation is missing")
    return seconds


def _specification(resources: int) -> dict[str, Any]:
    """Five operations for each resource, whose schema refers to that of another."""
    paths, schemas = {}, {}
    for number in range(resources):
        fields: dict[str, Any] = {
            f"field_{n}": {"type": "string", "maxLength": n + 1, "description": f"Field {n}. " * 8}
            for n in range(_FIELDS)
        }
        fields["parent"] = {"$ref": f"#/components/schemas/Thing{number // 2}"}
        schemas[f"Thing{number}"] = {"type": "object", "properties": fields}
        content = {"application/json": {"schema": {"$ref": f"#/components/schemas/Thing{number}"}}}
        answers = {"200": {"description": "The thing.", "content": content}}
        read = {"description": f"Acts on things of kind {number}. " * 10, "responses": answers}
        write = read | {"requestBody": {"content": content}}
        query = [{"name": name, "in": "query", "schema": each} for name, each in fields.items()]
        paths[f"/things{number}"] = {"get": read | {"parameters": query[:-1]}, "post": write}
        paths[f"/things{number}/{{id}}"] = {"get": read, "put": write, "delete": read}
    return {"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas}}

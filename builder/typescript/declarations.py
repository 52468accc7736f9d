"""The types that cross between Python and the page: the published ones, and the shell's own."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from pywidget.errors import AgentError
from pywidget.hosts.browser.built_in.device.facts import DeviceStatus
from pywidget.hosts.browser.dispatch import camel_case, intents_of, parameters_of
from pywidget.hosts.browser.intents import Intents
from pywidget.hosts.browser.session import SessionConfig
from pywidget.models import APIS
from pywidget.protocol.json_codec import JsonObject
from pywidget.views import View, nodes
from pywidget.views.recovery import Condition, Remedy

from .model_choice import ModelRule
from .public_names import DOCS, MEMBERS, NAMES
from .translator import Translator, doc_comment, without_none

_PUBLIC_START = f"""\
export type JsonPrimitive = string | number | boolean | null;
export type JsonValue = JsonPrimitive | readonly JsonValue[] | JsonObject;
export interface JsonObject {{
  readonly [key: string]: JsonValue;
}}
/** A plain object, not an `Error`. */
export interface AgentError {{
  readonly code: string;
  readonly message: string;
  readonly retryable: boolean;
}}
export type ToolSource =
  "LOCAL" | "MCP" | "OPENAPI" | "FRONTEND_LOCAL" | "WEBMCP" | "PYTHON" | "PAGE";
export type ModelApi = {" | ".join(map(json.dumps, APIS))};
"""
_INTERNAL_START = """\
import type { WireError } from "../common/bridge";

/** A node is text, or [tag, attributes, children]. */
export type ViewNode = string | readonly [string, Record<string, string>, ViewNodes];
export type ViewNodes = readonly ViewNode[];
"""
_INTERNAL_NAMES: dict[Any, str] = {Remedy: "Remedy", Condition: "RemedyCondition"}


class Declarations(NamedTuple):
    public: str
    internal: str


@cache
def declarations() -> Declarations:
    translator = Translator(NAMES | _INTERNAL_NAMES, MEMBERS, DOCS)
    translator.provide(JsonObject, "JsonObject")
    translator.provide(AgentError, "AgentError")
    for kind in NAMES:
        translator.type_of(kind)
    intents = intents_of(Intents)
    public_intents = {name: method for name, method in intents.items() if method.public}
    stubs = _interface("AgentIntents", public_intents, translator)
    public = _PUBLIC_START + translator.take_declarations() + stubs
    imports = f'import type {{ {", ".join(translator.declared)}, JsonValue }} from "./public";\n'

    translator.provide(nodes.Node, "ViewNode")
    translator.provide(nodes.Nodes, "ViewNodes")
    translator.provide(Exception, "WireError")
    for kind in (View, ModelRule, DeviceStatus, *_INTERNAL_NAMES):
        translator.type_of(kind)
    translator.type_of(SessionConfig, to_python=True)
    generated = {name: method for name, method in intents.items() if method.stub != "custom"}
    interfaces = _interface("IntentStubs", generated, translator)
    interfaces += _interface("WorkerIntents", intents, translator, in_worker=True)
    if translator.unused:
        raise TypeError(f"public_names.py names what does not exist: {sorted(translator.unused)}")
    internal = imports + _INTERNAL_START + translator.take_declarations() + interfaces
    return Declarations(public, internal)


def published(handwritten: str) -> str:
    """One file that stands alone, from `api/types.d.ts` and the types that it imports."""
    own = re.sub(r'^(import|export) type [^;=]* from "[^"]+";\n', "", handwritten, flags=re.M)
    return f"{own}\n// Data and intents, generated from Python\n\n{declarations().public}"


def stub_table() -> dict[str, tuple[str, int]]:
    """For each intent that gets a stub, its kind and how many arguments it takes."""
    return {
        name: (method.stub, method.__code__.co_argcount - 1)
        for name, method in intents_of(Intents).items()
        if method.stub != "custom"
    }


def _interface(
    name: str, intents: dict[str, Any], translator: Translator, *, in_worker: bool = False
) -> str:
    lines = []
    for key, method in intents.items():
        parameters = ", ".join(_parameters(method, translator, in_worker))
        returned = method.__annotations__["return"]
        result = "void" if returned is None else translator.type_of(returned)
        lines.append(f"{doc_comment(method.__doc__, '  ')}  {key}({parameters}): {result};\n")
    return f"export interface {name} {{\n{''.join(lines)}}}\n"


def _parameters(method: Any, translator: Translator, in_worker: bool) -> Iterator[str]:
    count = None if in_worker else method.__code__.co_argcount - 1
    for name, kind, optional in parameters_of(method)[:count]:
        written = translator.type_of(without_none(kind) if optional else kind, to_python=True)
        if not optional:
            yield f"{camel_case(name)}: {written}"
        elif in_worker:
            yield f"{camel_case(name)}: {written} | null | undefined"
        else:
            yield f"{camel_case(name)}?: {written}"
    if method.stub == "read" and not in_worker:
        yield "signal?: AbortSignal"

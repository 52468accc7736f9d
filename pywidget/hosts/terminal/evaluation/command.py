"""`pywidget eval`, from its settings to its exit code."""

import asyncio
import json
import sys
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ....errors import ConfigError
from ....limits import Limits
from ....ports import Model, Tools
from ....runtime import RuntimeOptions
from ....runtime.run_tools import RunTools
from ....tools import ToolCallContext
from ....tools.functions.declaring import declared_names
from ...cpython.environment import Environment
from ...cpython.provider import find_provider
from ...cpython.standalone import open_model
from ...project import load_script, naming_the_line
from ..command import run_command
from ..exits import Exit
from ..options import Options
from ..screen import Screen
from ..sources import Sources
from .cases import Case
from .report import Report
from .trial import Subject, Trial, run_trial


@dataclass(frozen=True, slots=True, kw_only=True)
class EvalOptions:
    cases: list[Case]
    plays_script: bool
    repeat: int
    concurrency: int
    threshold: float
    json_file: Path | None


def evaluate(options: Options, given: EvalOptions) -> Exit:
    return run_command(partial(_run, options, given))


async def _run(options: Options, given: EvalOptions, screen: Screen) -> Exit:
    if given.json_file and not given.json_file.parent.is_dir():
        raise ConfigError(f"There is no folder {given.json_file.parent} for the JSON file.")
    environment = Environment.load(options.folder)
    async with AsyncExitStack() as resources:
        model: Model
        if given.plays_script and options.script:
            environment.export()
            with naming_the_line(options.folder):
                model, name = load_script(options.folder, options.script), options.script
        else:
            provider = find_provider(environment, options.model)
            model, name = await resources.enter_async_context(open_model(provider)), provider.model
        sources = Sources(options, environment, model, screen)
        resources.push_async_callback(sources.aclose)
        prepared = await sources.prepare("")
        # Without some of its tools it would be another agent, and the figures would mislead.
        if failure := next(iter([*sources.left_out, *prepared.failures]), None):
            raise ConfigError(f"Not all of the agent's tools could be loaded. {failure}")
        await _check_names(given.cases, prepared.tools)
        limits = environment.override(Limits(**options.limits))
        runtime = RuntimeOptions(limits=limits, rules=sources.rules)
        memory = environment.override(options.memory)
        subject = Subject(model, sources.instructions, prepared.tools, runtime, memory)
        report = Report(name, await _run_all(given, subject, screen))
    if given.json_file:
        text = json.dumps(report.as_json(), indent=2)
        given.json_file.write_text(f"{text}\n", encoding="utf-8")
    report.print(sys.__stdout__ or sys.stdout)
    if report.share_passed >= given.threshold:
        return Exit.ANSWERED
    screen.error(f"{report.share_passed:.0%} passed, and the threshold is {given.threshold:.0%}.")
    return Exit.FAILED


async def _check_names(cases: list[Case], tools: Tools) -> None:
    """With a misspelt name, `never_calls` would always pass and a stub would never play."""
    known, context = RunTools(tools), ToolCallContext("", None, "")
    for case in cases:
        for name in sorted(case.tool_names - declared_names):
            if isinstance(await known.find(name, context), str):
                raise ConfigError(f"The case {case.title!r} names {name}, which is not a tool.")


async def _run_all(
    given: EvalOptions, subject: Subject, screen: Screen
) -> list[tuple[Case, list[Trial]]]:
    slots, total, ended = asyncio.Semaphore(given.concurrency), len(given.cases) * given.repeat, 0

    async def run(case: Case) -> Trial:
        nonlocal ended
        async with slots:
            trial = await run_trial(case, subject)
        ended += 1
        screen.brief(f"[{ended}/{total}] {'pass' if trial.passed else 'FAIL'}  {case.title}")
        return trial

    async def repeat(case: Case) -> tuple[Case, list[Trial]]:
        return case, await asyncio.gather(*(run(case) for _ in range(given.repeat)))

    return await asyncio.gather(*map(repeat, given.cases))

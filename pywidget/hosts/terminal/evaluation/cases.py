"""The cases of an evaluation, and whether a turn meets one."""

import json
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from ....errors import ConfigError
from ....rules import Call


def _as_typed(value: Any) -> Any:
    if isinstance(value, float):
        raise ValueError("put a number with a point in quotes, or 19.90 would be read as 19.9")
    return value


_Text = Annotated[str, Field(pattern=r"\S"), BeforeValidator(_as_typed)]
_ONE_OR_MORE = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
_Texts = Annotated[list[_Text], _ONE_OR_MORE]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class ExpectedCall(_Strict):
    name: _Text
    arguments: dict[str, Any] = {}
    fails: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value


class ExpectedTurn(_Strict):
    question: _Text
    context: str | None = None
    answers: list[Any] = []
    calls: Annotated[list[ExpectedCall], _ONE_OR_MORE] | None = None
    never_calls: _Texts = []
    says: _Texts = []
    never_says: _Texts = []
    refused: bool | None = None

    def faults(self, answer: str, refused: bool, calls: Sequence[Call]) -> Iterator[str]:
        left = list(calls)
        # The most particular first, or a vague one could take the only call that fits it.
        for wanted in sorted(self.calls or (), key=lambda call: -len(call.arguments)):
            named = [call for call in left if call.name == wanted.name]
            fitting = [call for call in named if _contains(call.arguments, wanted.arguments)]
            if found := next((call for call in fitting if call.failed == wanted.fails), None):
                left.remove(found)
            elif fitting:
                outcome = "did not fail" if wanted.fails else "failed"
                yield f"{wanted.name} {outcome}: {fitting[0].result}"
            elif named:
                got = _json(named[0].arguments)
                yield f"called {wanted.name} with {got}, not {_json(wanted.arguments)}"
            else:
                yield f"did not call {wanted.name}"
        forbidden = [c.name for c in calls if self.calls == [] or c.name in self.never_calls]
        yield from (f"called {name}" for name in dict.fromkeys(forbidden))
        said = _folded(answer)
        yield from (f"did not say {each!r}" for each in self.says if _folded(each) not in said)
        yield from (f"said {each!r}" for each in self.never_says if _folded(each) in said)
        if refused != bool(self.refused):
            yield f"was refused: {answer}" if refused else "was not refused"


class Case(_Strict):
    name: str = ""
    turns: Annotated[list[ExpectedTurn], Field(min_length=1)]
    allow: _Texts = []
    stubs: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_one_turn(cls, value: Any) -> Any:
        if not isinstance(value, dict) or "turns" in value:
            return value
        own = {key: item for key, item in value.items() if key in cls.model_fields}
        return own | {"turns": [{key: item for key, item in value.items() if key not in own}]}

    @property
    def title(self) -> str:
        return self.name or self.turns[0].question

    @property
    def tool_names(self) -> set[str]:
        named = (call.name for turn in self.turns for call in turn.calls or ())
        never = (name for turn in self.turns for name in turn.never_calls)
        return {*self.allow, *self.stubs, *named, *never}


def read_cases(listed: Any, file: str) -> list[Case]:
    if not (isinstance(listed, list) and listed):
        raise ConfigError(f"{file} must be a list of cases, each with a `question` or `turns`.")
    cases = []
    for number, each in enumerate(listed, 1):
        try:
            cases.append(Case.model_validate(each))
        except ValidationError as error:
            # A misspelt key is also a missing one, and the first says more.
            fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
            place = fault["loc"][2 * (isinstance(each, dict) and "turns" not in each) :]
            key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in place)
            unknown = fault["type"] == "extra_forbidden"
            reason = "is not a key of a case or a turn" if unknown else f"is wrong: {fault['msg']}"
            named = f"`{key or fault['loc'][0]}`" if fault["loc"] else "it"
            raise ConfigError(f"{file}, case {number}: {named} {reason}.") from None
    return cases


def _contains(actual: Any, wanted: Any) -> bool:
    """An object may have further keys."""
    if isinstance(wanted, dict) and isinstance(actual, dict):
        return all(key in actual and _contains(actual[key], wanted[key]) for key in wanted)
    if isinstance(wanted, list) and isinstance(actual, list):
        return len(actual) == len(wanted) and all(map(_contains, actual, wanted))
    return bool(actual == wanted) and isinstance(actual, bool) == isinstance(wanted, bool)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)

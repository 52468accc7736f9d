"""The model that the visitor has picked from `[model] choices`."""

from contextlib import suppress
from dataclasses import dataclass

from ...errors import AgentError, Code
from ...ports import KeyValueStore


@dataclass(frozen=True, slots=True)
class ModelChoices:
    names: tuple[str, ...]
    """Empty if there is nothing to pick from."""
    chosen: str | None


class ModelChoice:
    def __init__(
        self, names: tuple[str, ...], default: str | None, storage: KeyValueStore, key: str
    ) -> None:
        """`default` is the model that the page names, if it calls one itself. If that is not
        among `names`, they are another provider's."""
        self._names = names if default in (None, *names) else ()
        self._default = default or next(iter(names), None)
        self._storage = storage
        self._key = key
        self._chosen: str | None = None

    async def current(self) -> ModelChoices:
        if self._names and not self._chosen:
            stored = None
            # Where storage is blocked, a choice lasts as long as the page.
            with suppress(Exception):
                stored = await self._storage.get(self._key)
            self._chosen = self._chosen or (stored if stored in self._names else self._default)
        return ModelChoices(self._names, self._chosen)

    def choose(self, name: str) -> None:
        if name not in self._names:
            known = ", ".join(self._names) or "there are none"
            raise AgentError(Code.INVALID_ARGUMENT, f"{name!r} is not among the choices: {known}.")
        self._chosen = name

    async def save(self) -> None:
        with suppress(Exception):
            await self._storage.set(self._key, self._chosen)

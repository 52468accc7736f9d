"""A value that tells its subscribers when it changes."""

from collections.abc import Callable
from typing import Generic, TypeVar

from .tasks import logger

T = TypeVar("T")


class Observable(Generic[T]):
    def __init__(self, value: T) -> None:
        self.value = value
        self._listeners: dict[object, Callable[[T], None]] = {}

    def subscribe(self, listener: Callable[[T], None]) -> Callable[[], object]:
        """Calls `listener` now and on each change. Returns the function that unsubscribes."""
        key = object()
        self._listeners[key] = listener
        self._tell(listener)
        return lambda: self._listeners.pop(key, None)

    def publish(self, value: T) -> None:
        self.value = value
        for listener in list(self._listeners.values()):
            self._tell(listener)

    def drop_listeners(self) -> None:
        self._listeners.clear()

    def _tell(self, listener: Callable[[T], None]) -> None:
        try:
            listener(self.value)
        except Exception:
            logger.exception("A subscriber failed")

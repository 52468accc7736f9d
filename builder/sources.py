"""Files that a build reads wherever they are, so that `serve` can tell when one has changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_Stamps = dict[Path, tuple[int, int] | None]
_recording: ContextVar[_Stamps] = ContextVar("recording")


def read_source(path: Path) -> bytes:
    _recording.get({})[path] = _stamp(path)
    return path.read_bytes()


class Sources:
    def __init__(self) -> None:
        self._stamps: _Stamps = {}

    @contextmanager
    def recording(self) -> Iterator[None]:
        """A build that fails counts too, since the fix will be in a file that it tried to read."""
        self._stamps = {}
        token = _recording.set(self._stamps)
        try:
            yield
        finally:
            _recording.reset(token)

    def have_changed(self) -> bool:
        """Since the build, or since this was last asked."""
        before, self._stamps = self._stamps, {path: _stamp(path) for path in self._stamps}
        return before != self._stamps


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size

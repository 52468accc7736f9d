"""What the build says about a model, what the browser says about its device, and what follows."""

from dataclasses import dataclass
from typing import Literal

# Python, the page, the engine and the model's context.
_OTHER_MEMORY_BYTES = 400_000_000

Problem = Literal["browser", "memory", "space", "storage", "network", "changed", "start"]


@dataclass(frozen=True, slots=True)
class Piece:
    """As much of a file as is checked and kept at a time."""

    url: str
    """Whole, or a path in the runtime folder."""
    start: int
    size: int
    sha256: str


@dataclass(frozen=True, slots=True)
class Manifest:
    name: str
    host: str | None
    """Where the weights are, unless the site has them."""
    weights: tuple[Piece, ...]
    engine: tuple[Piece, ...]
    """llama.cpp as gzipped WebAssembly."""
    compatible_engine: tuple[Piece, ...]
    """The same for a browser without JSPI or 64-bit memory, and then its script."""


@dataclass(frozen=True, slots=True)
class Hardware:
    has_simd: bool
    needs_compatible_engine: bool
    has_gpu: bool
    memory_bytes: float | None
    """Only Chrome tells, and only a secure page."""
    free_bytes: float | None
    """Of the site's storage."""


@dataclass(frozen=True, slots=True)
class DeviceStatus:
    name: str
    host: str | None
    total_bytes: int
    kept_bytes: int = 0
    phase: Literal["unfit", "absent", "downloading", "ready"] = "absent"
    problem: Problem | None = None
    detail: str = ""
    """Technical, and in English."""


def obstacle(hardware: Hardware, total_bytes: int, missing_bytes: int) -> Problem | None:
    """What is known before the download to keep the model from running."""
    if not hardware.has_simd:
        return "browser"
    # A system ends a tab that takes much more than half of its memory.
    if hardware.memory_bytes and total_bytes + _OTHER_MEMORY_BYTES > hardware.memory_bytes / 2:
        return "memory"
    if missing_bytes and hardware.free_bytes is not None and hardware.free_bytes < missing_bytes:
        return "space"
    return None

"""A PNG file of a chosen size."""

import struct
import zlib
from math import isqrt
from random import Random


def noise_png(size_bytes: int, seed: int) -> bytes:
    side, random = isqrt(size_bytes // 3), Random(seed)
    rows = b"".join(b"\0" + random.randbytes(side * 3) for _ in range(side))
    chunks = [
        b"IHDR" + struct.pack(">2I5B", side, side, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(rows, 0),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )

"""A plain PNG to carry a card: a silhouette, in a colour that follows from the name."""

import colorsys
import struct
import zlib
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 400, 600
SIGNATURE = b"\x89PNG\r\n\x1a\n"


def portrait(name: str, texts: Mapping[str, bytes]) -> bytes:
    """Each of `texts` becomes a tEXt chunk under its keyword."""
    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 2, 0, 0, 0)  # 8-bit RGB
    rows = b"".join(b"\0" + row.tobytes() for row in _pixels(name))  # 0: the row is not filtered
    chunks = [
        _chunk(b"IHDR", header),
        *(_chunk(b"tEXt", keyword.encode() + b"\0" + text) for keyword, text in texts.items()),
        _chunk(b"IDAT", zlib.compress(rows)),
        _chunk(b"IEND", b""),
    ]
    return SIGNATURE + b"".join(chunks)


def _pixels(name: str) -> NDArray[np.uint8]:
    hue = zlib.crc32(name.encode()) % 360 / 360
    ground, figure = (np.array(colorsys.hls_to_rgb(hue, lightness, 0.3)) for lightness in (0.3, 0.8))
    head, shoulders = _oval(235, 82, 100), _oval(HEIGHT, 175, 245)
    cover = np.maximum(head, shoulders)[..., np.newaxis]
    return np.asarray(255 * (ground + cover * (figure - ground)), np.uint8)


def _oval(centre_y: int, half_width: int, half_height: int) -> NDArray[np.float64]:
    """1 inside and 0 outside, with a soft edge."""
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    distance = np.hypot((x - WIDTH / 2) / half_width, (y - centre_y) / half_height)
    return np.asarray(np.clip((1 - distance) * half_width, 0, 1))


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

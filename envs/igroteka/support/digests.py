"""Short names for values and files, which change when those do."""

import functools
import hashlib
from pathlib import Path


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@functools.cache
def file_digest(path: str) -> str:
    """Code from a notebook has no file."""
    return digest(Path(path).read_bytes()) if Path(path).is_file() else ""

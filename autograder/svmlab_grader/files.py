"""Writing files so that a crash or a full disk leaves the old contents whole."""

import os
from itertools import count
from pathlib import Path


def write_whole(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def set_aside(path: Path) -> Path:
    """Moves a file to the first free name of the form `name.kept-1.ipynb`, and returns that."""
    names = (path.with_suffix(f".kept-{number}{path.suffix}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))

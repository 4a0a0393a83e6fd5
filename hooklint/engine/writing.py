"""The one way in which hooklint replaces a file."""

from __future__ import annotations

import os
from contextlib import suppress


def write_atomically(path: str, data: bytes) -> None:
    """A reader sees the old content or the new. Links, mode and owner stay. Raises OSError."""
    real = os.path.realpath(path)
    old = os.stat(real) if os.path.exists(real) else None
    if old and not old.st_mode & 0o200:
        raise PermissionError(13, "it is read-only", path)
    temporary = f"{real}.{os.getpid()}.hooklint"
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else 0o666)) as handle:
            handle.write(data)
            handle.flush()
            os.fsync(handle.fileno())
        if old:
            with suppress(OSError, AttributeError):  # only root may, and Windows cannot
                os.chown(temporary, old.st_uid, old.st_gid)
            os.chmod(temporary, old.st_mode)
        os.replace(temporary, real)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)

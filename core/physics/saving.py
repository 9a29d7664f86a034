"""The place in a run's state that holds the engine, running or as bytes."""

from __future__ import annotations

from typing import Protocol


class Saveable(Protocol):
    def save(self) -> bytes: ...


class EngineHolder:
    """Holds a running engine, its bytes, or both while they agree.

    Bytes are taken only when the state is copied, and an engine is made from them only when it is
    used. So many snapshots of one frame share their bytes, and a restore alone costs nothing.
    """

    __slots__ = ("running", "saved")

    def __init__(self) -> None:
        self.running: Saveable | None = None
        self.saved: bytes | None = None

    def copy_from(self, other: EngineHolder) -> None:
        if other.saved is None and other.running:
            other.saved = other.running.save()
        if other.saved is None or other.saved is not self.saved:
            self.running, self.saved = None, other.saved

    def size_beyond(self, earlier: EngineHolder) -> int:
        """Return the bytes that this keeps alive, given that an earlier copy is kept too."""
        return 0 if self.saved is earlier.saved else len(self.saved or b"")

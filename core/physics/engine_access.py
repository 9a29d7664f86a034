"""Starts and restores the engine, and turns its failures into diagnostics."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar, cast

from ..diagnostics import Diagnostic
from .contact_rules import ContactRules
from .errors import PhysicsError
from .saving import EngineHolder

if TYPE_CHECKING:
    from .rapier.engine import Engine

_Result = TypeVar("_Result")

MISSING = Diagnostic(
    "physics-unavailable",
    "warning",
    "Rigid bodies do not move, because the physics engine (rapier3d) is not installed. "
    "It exists for Windows on x64, macOS on Apple silicon, and Linux on x86_64 and aarch64.",
)


def engine_class() -> type[Engine] | None:
    """Import the engine and return its class, or None where it is not installed."""
    try:
        from .rapier.engine import Engine
    except ImportError:
        return None
    return Engine


def guarded(action: Callable[[], _Result], errors: tuple[type[Exception], ...]) -> _Result:
    """Run an action, and raise PhysicsError for one of the engine's errors or a panic."""
    try:
        return action()
    except BaseException as failure:  # noqa: BLE001 (raised again unless it is the engine's)
        raise _translated(failure, errors) from None


def _translated(failure: BaseException, errors: tuple[type[Exception], ...]) -> PhysicsError:
    """Return the error for a failure of the engine. Any other failure is raised again."""
    # A panic in Rust is not an Exception, and its class cannot be imported.
    if type(failure).__name__ != "PanicException" and not isinstance(failure, errors):
        raise failure
    return PhysicsError("physics-failed", f"the physics engine failed ({str(failure)[:200]})")


class EngineAccess:
    """Calls the engine that a run's state holds."""

    def __init__(self, holder: EngineHolder, rules: ContactRules) -> None:
        self._holder, self._rules, self._class = holder, rules, engine_class()
        self.is_available = self._class is not None

    def read(self, action: Callable[[Engine], _Result], otherwise: _Result) -> _Result:
        """Return what an action finds in the engine, or a default where there is no engine."""
        holder = self._holder
        if self._class is None:
            return otherwise
        try:
            engine = cast("Engine | None", holder.running)
            # An engine's thread does not survive a fork.
            if engine is None or engine.process != os.getpid():
                saved = engine.save() if engine else holder.saved
                engine = holder.running = self._class(saved, self._rules)
            return action(engine)
        except BaseException as failure:  # noqa: BLE001 (raised again unless it is the engine's)
            stop = _translated(failure, self._class.ERRORS)
            holder.running = holder.saved = None
            raise stop from None

    def change(self, action: Callable[[Engine], _Result], otherwise: _Result) -> _Result:
        """Run an action that changes the engine, as `read` does."""
        try:
            return self.read(action, otherwise)
        finally:
            self._holder.saved = None

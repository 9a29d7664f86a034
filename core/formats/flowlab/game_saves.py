"""Turns a running game into a text, and back, for Game Save."""

import json
import re
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from ...physics.bodies import Joint, Velocity
from ...runtime.machine import Machine
from ...values import Value
from .bodies import Bodies
from .instances import Instances
from .physics_settings import LevelSettings
from .values import ListHandle, ListStore

FORMAT = 1
"""It has to rise when a saved table, or a record in one, changes its name or meaning."""
STAMP = re.compile(r"-?[0-9]{1,17}(\.[0-9]+)?(e\+[0-9]{2})?")
LIST, TUPLE, SET = "list", "tuple", "set"


class SavedGame(NamedTuple):
    """All that a Game Save holds."""

    clock: tuple[float, float]
    """The game's time, and how much of that was paused."""
    tables: tuple[tuple[str, tuple[tuple[Value, Value], ...]], ...]
    """The name and the items of each table."""
    slots: tuple[tuple[int, Value], ...]
    """The poses and looks that are not as they were when play began."""
    variables: tuple[Value, ...]
    physics: LevelSettings
    velocities: tuple[tuple[int, Velocity], ...]
    joints: tuple[tuple[int, Joint], ...]


class GameSaves:
    """Writes and restores saved games. One fits only the game that it was made in."""

    def __init__(
        self, machine: Machine, instances: Instances, bodies: Bodies, lists: ListStore
    ) -> None:
        self._state, self._instances = machine.state, instances
        self._bodies, self._lists = bodies, lists
        first = machine.first_variable
        self._variables = slice(first, first + len(machine.graph.variables))
        self.tables: list[dict[Value, Value]] = []
        """The tables that are saved, besides those that are keyed by instance."""

    def write(self, stamp: float, clock: tuple[float, float]) -> str:
        """Return the game as a text, with the time at which it was saved."""
        bodies, types = self._bodies, self._instances.types
        movable = [each for each in types if bodies.is_movable(each)]
        saved = SavedGame(
            clock,
            tuple((name, tuple(table.items())) for name, table in self._named().items() if table),
            self._instances.changed_slots(),
            tuple(self._state.slots[self._variables]),
            bodies.level_settings,
            tuple((each, bodies.world.velocity(each)) for each in movable),
            tuple(bodies.world.joints.items()) if bodies.are_simulated else (),
        )
        content = json.dumps(self._encoded(saved), separators=(",", ":"))
        return f"{FORMAT} {stamp!r} {self._checksum(content)} {content}"

    def stamp_of(self, text: Value) -> float | None:
        """Return when a text was saved, or None if it is damaged or of another game."""
        match text.split(" ", 3) if isinstance(text, str) else None:
            case [version, stamp, checksum, content] if version == str(FORMAT):
                is_whole = STAMP.fullmatch(stamp)
                return float(stamp) if is_whole and checksum == self._checksum(content) else None
        return None

    def restore(self, text: str) -> tuple[float, float]:
        """Go to a saved game that `stamp_of` accepts, between two frames. Return its clock."""
        saved: SavedGame = self._decoded(json.loads(text.split(" ", 3)[3]), {})
        bodies, instances, contents = self._bodies, self._instances, dict(saved.tables)
        bodies.reset((), saved.physics)
        instances.moved.update(instances.types)
        for name, table in self._named().items():
            table.clear()
            table.update(contents.get(name, ()))
        instances.moved.update(instances.types)
        instances.restore_slots(saved.slots)
        self._state.slots[self._variables] = saved.variables
        bodies.restore(saved.velocities, saved.joints)
        return saved.clock

    def _named(self) -> dict[str, dict[Value, Value]]:
        by_instance = (table for each in self._instances.tables.values() for table in each)
        wanted = set(map(id, (*self.tables, *by_instance)))
        return {name: table for name, table in self._state.tables.items() if id(table) in wanted}

    def _checksum(self, content: str) -> str:
        text = f"{self._instances.level.digest}{content}"
        return sha256(text.encode(errors="replace")).hexdigest()[:24]

    def _encoded(self, value: Value) -> object:
        """Return a value as JSON, in which each array begins with what kind of value it is."""
        if isinstance(value, ListHandle):
            return [LIST, value.key, value.is_text, *self._lists.of(value)]
        if isinstance(value, frozenset):
            return [SET, *map(self._encoded, sorted(value))]
        if isinstance(value, tuple):
            return [type(value).__name__, *map(self._encoded, value)]
        return value

    def _decoded(self, given: object, lists: dict[int, ListHandle]) -> Value:
        """Undo `_encoded`. `lists` has those made so far, so that a shared list stays shared."""
        if not isinstance(given, list):
            return given
        kind, *items = given
        if kind == LIST:
            if items[0] not in lists:
                lists[items[0]] = self._lists.new(items[2:], items[1])
            return lists[items[0]]
        parts = [self._decoded(each, lists) for each in items]
        if kind in (TUPLE, SET):
            return tuple(parts) if kind == TUPLE else frozenset(parts)
        return _records()[kind](*parts)


@cache
def _records() -> dict[str, type]:
    """Return the core's named tuples, by their names, which are unique."""
    core = __name__.rsplit(".", 3)[0]
    own = (each for each in tuple.__subclasses__() if each.__module__.startswith(f"{core}."))
    return {each.__name__: each for each in own}

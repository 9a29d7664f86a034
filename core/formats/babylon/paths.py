"""Follows a path such as `material.diffuseColor.r`, through listed properties only."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from ...runtime.state import State
from ...scene_usage import ANY
from ...values import DYNAMIC, FLOAT, REF, STRING, Items, Value
from .properties import ROWS, Property, keeps_quaternion
from .values import COLOR3, COLOR4, VECTORS, WIDTHS, Kind, Record, Ref, fit, kind_of
from .world import CONTEXTS, World

LONGEST = 16
"""The parts of a path."""


class Paths:
    def __init__(self, world: World) -> None:
        self._world = world
        self._found = lru_cache(maxsize=len(world.scene.stored) + 4096)(self._find)

    def find(self, owner: Value, path: Value) -> Property | None:
        """Where the owner is something in the scene, or a context's variables."""
        return self._found(owner, path) if type(owner) is Ref and type(path) is str else None

    def read(self, state: State, owner: Value, path: Value) -> Value:
        if type(path) is not str or not path or path.count(".") >= LONGEST:
            return None
        if type(owner) is Ref:
            found = self._found(owner, path)
            return found and found.get(state)
        key, _, rest = path.partition(".")
        value = _member(owner, key)
        return self.read(state, value, rest) if rest else value

    def write(self, state: State, owner: Value, path: Value, value: Value) -> bool:
        """Says whether it could."""
        found = self.find(owner, path)
        if found is None or found.set is None:
            return False
        fitted = fit(found.kind, value)
        is_fit = fitted is not None or found.kind == DYNAMIC
        return is_fit and found.set(state, fitted) is not False

    def _find(self, owner: Ref, path: str) -> Property | None:
        world, (key, _, rest) = self._world, path.partition(".")
        collection, _, index = owner.rpartition("/")
        if not world.exists(owner) or path.count(".") >= LONGEST:
            return None
        if collection == CONTEXTS:
            variable = world.contexts[int(index)].variables.get(key)
            return None if variable is None else self._variable(variable, rest)
        row = ROWS.get(collection, {}).get(key)
        found = row.build(world, int(index)) if row else None
        if found is None or not rest:
            return found
        if found.kind == REF:
            return self._found(found.get(None), rest)  # type: ignore[arg-type]
        if found.kind == STRING:
            text = found.get
            return Property(DYNAMIC, lambda s: self.read(s, text(s), rest), may_lack=True)
        place = _place(found.kind, rest)
        return None if place is None else self._component(found, place, key == "rotation")

    def _component(self, whole: Property, place: int, is_angle: bool) -> Property:
        get, put, slot = whole.get, whole.set, whole.slot

        def set_one(state: State, value: float) -> bool:
            if (old := get(state)) is None:
                return False
            new = _replaced(old, place, value)
            if put and not (
                is_angle and slot is not None and keeps_quaternion(self._world, state, slot, new)
            ):
                put(state, new)
            return True

        def get_one(state: State) -> Value:
            return (value := get(state)) and value[place]

        return Property(FLOAT, get_one, put and set_one, slot, may_lack=whole.may_lack)

    def _variable(self, variable: int, rest: str) -> Property:
        slot = len(self._world.scene.initial) + variable

        def get(state: State) -> Value:
            return self.read(state, state.slots[slot], rest) if rest else state.slots[slot]

        def put(state: State, value: Value) -> bool:
            old = state.slots[slot]
            if rest and type(old) is Ref:
                return not old.startswith(CONTEXTS) and self.write(state, old, rest, value)
            if rest:
                place, number = _place(kind_of(old), rest), fit(FLOAT, value)
                if place is None or number is None:
                    return False
                value = _replaced(old, place, number)
            state.slots[slot] = value
            return True

        return Property(DYNAMIC, get, put, slot, may_lack=True)


def patterns(owner: Value, path: Value) -> Iterator[str]:
    """The pointers that a path may reach. None stands for an owner or path that is computed."""
    keys = path.split(".") if isinstance(path, str) else None
    for rows in ROWS.values():
        for name in rows if keys is None else [key for key in keys if key in rows]:
            for pointer in rows[name].pointers:
                collection = owner.rpartition("/")[0] if type(owner) is Ref else None
                is_own = keys and keys[0] == name and pointer.startswith(f"{collection}/{ANY}/")
                yield pointer.replace(f"{collection}/{ANY}", owner, 1) if is_own else pointer


def _axes(kind: Kind) -> Sequence[str]:
    names = "xyzw" if kind in VECTORS else "rgba" if kind in (COLOR3, COLOR4) else ""
    return [*names[: WIDTHS.get(kind, 0)]]


def _place(kind: Kind, key: str) -> int | None:
    return _axes(kind).index(key) if key in _axes(kind) else None


def _replaced(old: Value, place: int, value: float) -> Value:
    return type(old)((*old[:place], value, *old[place + 1 :]))


def _member(value: Value, key: str) -> Value:
    if isinstance(value, Record):
        return value.members.get(key)
    if isinstance(value, Items | str):
        index = int(key) if key.isascii() and key.isdecimal() and len(key) < 10 else len(value)
        return (
            float(len(value)) if key == "length" else value[index] if index < len(value) else None
        )
    if type(value) is int and key == "value":
        return float(value)
    place = _place(kind_of(value), key)
    return None if place is None else value[place]

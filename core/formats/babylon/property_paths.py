"""Follows a path such as `material.diffuseColor.r`, through listed properties only."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from ...runtime.state import State
from ...scene_usage import ANY
from ...values import DYNAMIC, FLOAT, REF, STRING, Items, Value
from .bodies import body_node
from .execution_context import CONTEXTS, ExecutionContext
from .json_pointers import PointerPath, pointer_property
from .properties import PROPERTIES, BoundProperty, keeps_quaternion
from .scene import BabylonScene, is_index
from .values import COLOR3, COLOR4, VECTORS, WIDTHS, Record, Ref, ValueType, fit, type_of

LONGEST = 16
"""The most parts that a path may have."""


class PropertyPaths:
    """Reads and writes the properties that paths name."""

    def __init__(self, scene: BabylonScene, contexts: Sequence[ExecutionContext]) -> None:
        self._scene, self._contexts = scene, contexts
        self._found = lru_cache(maxsize=len(scene.model.stored) + 4096)(self._find)
        self._at_pointer = lru_cache(len(scene.model.stored) + 4096)(
            partial(pointer_property, scene)
        )

    def find(self, owner: Value, path: Value) -> BoundProperty | None:
        """Return the property at a path of a scene object or a context's variables, or None."""
        if type(path) is PointerPath:
            return self._at_pointer(path)
        return self._found(owner, path) if type(owner) is Ref and type(path) is str else None

    def read(self, state: State, owner: Value, path: Value) -> Value:
        """Return the value at a path of any object or value, or None."""
        if type(path) is PointerPath:
            return (found := self._at_pointer(path)) and found.get(state)
        if type(path) is not str or not path or path.count(".") >= LONGEST:
            return None
        if type(owner) is Ref:
            found = self._found(owner, path)
            return found and found.get(state)
        key, _, rest = path.partition(".")
        value = _member(owner, key)
        return self.read(state, value, rest) if rest else value

    def write(self, state: State, owner: Value, path: Value, value: Value) -> bool:
        """Set the property at a path, and return whether that was possible."""
        found = self.find(owner, path)
        if found is None or found.set is None:
            return False
        fitted = fit(found.value_type, value)
        is_fit = fitted is not None or found.value_type == DYNAMIC
        return is_fit and found.set(state, fitted) is not False

    def _find(self, owner: Ref, path: str) -> BoundProperty | None:
        scene, (key, _, rest) = self._scene, path.partition(".")
        collection, _, index = owner.rpartition("/")
        if path.count(".") >= LONGEST:
            return None
        if collection == CONTEXTS:
            if not is_index(index, len(self._contexts)):
                return None
            variable = self._contexts[int(index)].variables.get(key)
            return None if variable is None else self._variable(variable, rest)
        if (node := body_node(scene, owner)) is not None and key == "transformNode":
            held = scene.refs[node]
            return self._found(held, rest) if rest else BoundProperty(REF, lambda _: held)
        if not scene.exists(owner):
            return None
        definition = PROPERTIES.get(collection, {}).get(key)
        found = definition.build(scene, int(index)) if definition else None
        if found is None or not rest:
            return found
        if found.value_type == REF:
            return self._found(found.get(None), rest)  # type: ignore[arg-type]
        if found.value_type == STRING:
            text = found.get
            return BoundProperty(
                DYNAMIC, lambda s: self.read(s, text(s), rest), may_be_missing=True
            )
        place = _component_index(found.value_type, rest)
        return None if place is None else self._component(found, place, key == "rotation")

    def _component(self, whole: BoundProperty, place: int, is_angle: bool) -> BoundProperty:
        get, put, slot = whole.get, whole.set, whole.slot

        def set_one(state: State, value: float) -> bool:
            if (old := get(state)) is None:
                return False
            new = _replaced(old, place, value)
            if put and not (
                is_angle and slot is not None and keeps_quaternion(self._scene, state, slot, new)
            ):
                put(state, new)
            return True

        def get_one(state: State) -> Value:
            return (value := get(state)) and value[place]

        return BoundProperty(
            FLOAT, get_one, put and set_one, slot, may_be_missing=whole.may_be_missing
        )

    def _variable(self, variable: int, rest: str) -> BoundProperty:
        slot = len(self._scene.model.initial) + variable

        def get(state: State) -> Value:
            return self.read(state, state.slots[slot], rest) if rest else state.slots[slot]

        def put(state: State, value: Value) -> bool:
            old = state.slots[slot]
            if rest and type(old) is Ref:
                return not old.startswith(CONTEXTS) and self.write(state, old, rest, value)
            if rest:
                place, number = _component_index(type_of(old), rest), fit(FLOAT, value)
                if place is None or number is None:
                    return False
                value = _replaced(old, place, number)
            state.slots[slot] = value
            return True

        return BoundProperty(DYNAMIC, get, put, slot, may_be_missing=True)


def pointer_patterns(owner: Value, path: Value) -> Iterator[str]:
    """Yield the pointers that a path may reach. Pass None for a computed owner or path."""
    keys = path.split(".") if isinstance(path, str) else None
    for definitions in PROPERTIES.values():
        for name in definitions if keys is None else [key for key in keys if key in definitions]:
            for pointer in definitions[name].pointers:
                collection = owner.rpartition("/")[0] if type(owner) is Ref else None
                is_own = keys and keys[0] == name and pointer.startswith(f"{collection}/{ANY}/")
                yield pointer.replace(f"{collection}/{ANY}", owner, 1) if is_own else pointer


def _axes(value_type: ValueType) -> Sequence[str]:
    names = "xyzw" if value_type in VECTORS else "rgba" if value_type in (COLOR3, COLOR4) else ""
    return [*names[: WIDTHS.get(value_type, 0)]]


def _component_index(value_type: ValueType, key: str) -> int | None:
    return _axes(value_type).index(key) if key in _axes(value_type) else None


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
    place = _component_index(type_of(value), key)
    return None if place is None else value[place]

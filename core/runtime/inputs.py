"""Checks the inputs that a caller or a scenario gives, and puts them in the journal's form."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import inf, isfinite
from typing import Any, NamedTuple

from ..diagnostics import quote
from ..graph import Graph
from ..scene.camera import Camera
from ..scene.model import SceneModel
from ..scene.properties import StoredProperty
from ..values import (
    BOOL,
    FLOAT2,
    FLOAT3,
    FLOAT4,
    INT,
    STRING,
    Value,
    Vector,
    as_int,
    convert,
    convert_like,
    default,
    is_number,
)
from .keys import CODE, text_of

MOUSE_KINDS = ("press", "release", "move")
LEFT, RIGHT = 0, 2
"""The mouse buttons, as a browser numbers them."""
Point = Sequence[float] | None
"""A position in the scene, or None where it is not known."""
MODIFIERS = ("shift", "ctrl", "alt", "meta")


class MouseInput(NamedTuple):
    """The value of a press, release or move of the mouse."""

    controller: int
    point: Vector | None
    button: int


class KeyInput(NamedTuple):
    """The value of a press or release of a key."""

    is_down: bool
    text: str
    """What a browser calls `key`, such as `a` or `ArrowUp`."""
    is_repeat: bool
    modifiers: tuple[str, ...]


class ClockInput(NamedTuple):
    """The value of a reading of the clock."""

    stamp: float
    """The seconds since 1970 began in UTC."""
    utc_offset: float
    """How many seconds local time is ahead of UTC."""


class CheckedInput(NamedTuple):
    """A journal's `Input`, before it has a frame."""

    kind: str
    target: Any
    value: Any
    activation: int = 0
    from_scene: bool = False
    is_admitted: bool = False

    @property
    def needs_start(self) -> bool:
        """Whether the input runs handlers, and so cannot come before frame 0."""
        return self.kind in ("select", "hover", "send", "key", "wheel", "motion", *MOUSE_KINDS)


class NotFoundError(KeyError, IndexError):
    """An index, name or pointer names nothing in the asset."""

    def __str__(self) -> str:
        return str(self.args[0])


class NameIndex:
    """Finds the members of a list, such as a scene's nodes, by index or by a unique name."""

    def __init__(self, what: str, names: Sequence[str | None]) -> None:
        self._what, self._names = what, names

    @cached_property
    def _by_name(self) -> dict[str | None, list[int]]:
        found: dict[str | None, list[int]] = {}
        for index, name in enumerate(self._names):
            found.setdefault(name, []).append(index)
        return found

    def index_of(self, key: object) -> int:
        """Return the index for an index or a unique name. Raises NotFoundError."""
        what, count = self._what, len(self._names)
        if not isinstance(key, str):
            index = as_int(key)
            if index is None or not 0 <= index < count:
                raise NotFoundError(f"there is no {what} {quote(key)}; the asset has {count}")
            return index
        if not (matches := self._by_name.get(key)):
            raise NotFoundError(f"no {what} is named {quote(key)}")
        if len(matches) > 1:
            raise NotFoundError(
                f"{what}s {quote(matches)} are all named {quote(key)}: use an index"
            )
        return matches[0]


def _within(given: float, most: float, what: str) -> float:
    if not (is_number(given) and -most <= given <= most):
        raise ValueError(f"{what} is a number within ±{most:,.0f}, not {quote(given)}")
    return float(given)


def checked_saved(name: object, value: Value) -> Value:
    """Return a saved value as a run keeps it. Raises ValueError."""
    if not isinstance(name, str):
        raise ValueError(f"a saved value has a name, not {quote(name)}")
    is_list = isinstance(value, list | tuple)
    items = value if is_list else [value]
    if not all(isinstance(each, str) or (is_number(each) and isfinite(each)) for each in items):
        raise ValueError(f"{quote(name)} is a number, a text or a list, not {quote(value)}")
    kept = tuple(each if isinstance(each, str) else float(each) for each in items)
    return kept if is_list else kept[0]


class InputChecker:
    """Turns a caller's arguments into `CheckedInput`s for one graph and scene.

    Each method raises LookupError for an unknown target, and ValueError for a bad value.
    """

    def __init__(self, graph: Graph, scene: SceneModel) -> None:
        self._graph, self._scene = graph, scene
        self._node_names = NameIndex("node", [node.name for node in scene.nodes])
        self._variable_names = NameIndex(
            "variable", [variable.name for variable in graph.variables]
        )
        ids = {each.id for each in graph.events}
        # An event without an id goes by its name, unless that is the id of another.
        keys = [e.name if e.id is None and e.name not in ids else e.id for e in graph.events]
        self._event_names = NameIndex("event", keys)

    def node_index(self, key: int | str) -> int:
        return self._node_names.index_of(key)

    def variable_index(self, key: int | str) -> int:
        return self._variable_names.index_of(key)

    def event_index(self, key: int | str) -> int:
        return self._event_names.index_of(key)

    def step(self, seconds: float) -> CheckedInput:
        if not (is_number(seconds) and 0 <= seconds < inf):
            raise ValueError(f"a step is a finite number of seconds, not {quote(seconds)}")
        return CheckedInput("step", None, float(seconds))

    def select(self, node: int | str, point: Point, origin: Point, controller: int) -> CheckedInput:
        ray = [default(FLOAT3) if end is None else convert(FLOAT3, end) for end in (point, origin)]
        return CheckedInput("select", self.node_index(node), (convert(INT, controller), *ray))

    def hover(self, node: int | str | None, controller: int) -> CheckedInput:
        index = None if node is None else self.node_index(node)
        return CheckedInput("hover", index, convert(INT, controller))

    def mouse(
        self, kind: str, node: int | str | None, point: Point, controller: int, button: int
    ) -> CheckedInput:
        at = None if point is None else convert(FLOAT3, point)
        index = None if node is None else self.node_index(node)
        return CheckedInput(
            kind, index, MouseInput(convert(INT, controller), at, convert(INT, button))
        )

    def wheel(self, notches: float) -> CheckedInput:
        return CheckedInput("wheel", None, _within(notches, 1e6, "a turn of the wheel"))

    def motion(self, pixels: Sequence[float]) -> CheckedInput:
        parts = (_within(each, 1e6, "a motion") for each in convert(FLOAT2, pixels))
        return CheckedInput("motion", None, tuple(parts))

    def clock(self, stamp: float, utc_offset: float = 0.0) -> CheckedInput:
        offset = _within(utc_offset, 86_400, "an offset from UTC")
        return CheckedInput("clock", None, ClockInput(_within(stamp, 1e11, "a Unix time"), offset))

    def key(
        self, code: str, is_down: bool, text: str | None, is_repeat: bool, modifiers: Iterable[str]
    ) -> CheckedInput:
        if not (isinstance(code, str) and CODE.fullmatch(code)):
            raise ValueError(f"a key has a code such as KeyA, Digit1 or Space, not {quote(code)}")
        held = tuple(each for each in MODIFIERS if each in modifiers)
        if set(modifiers) - {*held}:
            raise ValueError(f"the modifiers are a list of {', '.join(MODIFIERS)}")
        text = text_of(code, "shift" in held) if text is None else convert(STRING, text)
        return CheckedInput("key", code, KeyInput(is_down, text, convert(BOOL, is_repeat), held))

    def send(self, event: int | str, values: Mapping[str, Value]) -> CheckedInput:
        index = self.event_index(event)
        declared = self._graph.events[index].values
        for name in values.keys() - declared.keys():
            raise NotFoundError(f"event {quote(event)} has no value named {quote(name)}")
        complete = tuple(
            convert_like(each.type, each.initial, values[name]) if name in values else each.initial
            for name, each in declared.items()
        )
        return CheckedInput("send", index, complete)

    def variable(self, key: int | str, value: Value) -> CheckedInput:
        index = self.variable_index(key)
        _, type_, initial = self._graph.variables[index]
        return CheckedInput("variable", index, convert_like(type_, initial, value))

    def pointer(self, pointer: str, value: Value) -> CheckedInput:
        found = self._scene.find(pointer)
        if not (isinstance(found, StoredProperty) and found.mutable):
            raise NotFoundError(f"the scene has no writable property {quote(pointer)}")
        return CheckedInput("pointer", pointer, convert(found.type, value))

    def saved(self, name: str, value: Value) -> CheckedInput:
        return CheckedInput("saved", name, checked_saved(name, value))

    def camera(self, camera: Camera) -> CheckedInput:
        position, rotation, *lenses = camera
        checked = [None if lens is None else convert(FLOAT4, lens) for lens in lenses]
        pose = convert(FLOAT3, position), convert(FLOAT4, rotation)
        return CheckedInput("camera", None, Camera(*pose, *checked))

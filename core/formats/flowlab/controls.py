"""The keyboard and the mouse. Inputs are only noted here; triggers act on them in the frame."""

from functools import partial
from typing import NamedTuple

from ...runtime.inputs import LEFT, KeyInput, MouseInput
from ...runtime.machine import Hook, Machine
from ...runtime.state import State
from ...scene_usage import ANY
from .instances import Instances
from .outlines import Point
from .placements import Placements
from .poses import CELL
from .values import bounded

CLICKS, HOVERS = "clicks", "hovers"
MOUSE = "flowlab/mouse"
KEYS: dict[int, tuple[str, ...]] = {
    -1: (ANY,),
    13: ("Enter", "NumpadEnter"),
    **{
        number: (f"{name}Left", f"{name}Right")
        for number, name in {16: "Shift", 17: "Control", 18: "Alt", 91: "Meta"}.items()
    },
    **{
        first + offset: (code,)
        for first, codes in {
            8: ["Backspace", "Tab"],
            19: ["Pause", "CapsLock"],
            27: ["Escape"],
            32: ["Space", "PageUp", "PageDown", "End", "Home"],
            37: ["ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"],
            45: ["Insert", "Delete"],
            48: [f"Digit{digit}" for digit in range(10)],
            65: [f"Key{chr(letter)}" for letter in range(65, 91)],
            96: [f"Numpad{name}" for name in (*range(10), "Multiply", "Add")],
            109: ["NumpadSubtract", "NumpadDecimal", "NumpadDivide"],
            112: [f"F{number}" for number in range(1, 13)],
            186: ["Semicolon", "Equal", "Comma", "Minus", "Period", "Slash", "Backquote"],
            219: ["BracketLeft", "Backslash", "BracketRight", "Quote"],
        }.items()
        for offset, code in enumerate(codes)
    },
}
"""A browser's `code` values, by its `keyCode`."""


class MouseState(NamedTuple):
    """What a run knows of the mouse. Lengths are in pixels."""

    point: Point | None = None
    moved_in: int = -1
    """The frame in which `point` last changed."""
    over: int | None = None
    """The scene node that it hovers over."""
    left_button: tuple[bool, int] = (False, -1)
    """Whether the left button is down, and the frame in which that last changed."""
    wheel: float = 0.0
    """How many notches the wheel has turned up since the last frame."""
    motion: Point = (0.0, 0.0)
    """How far the locked mouse has moved since the last frame."""
    is_locked: bool = False
    is_hidden: bool = False


UNTOUCHED = MouseState()


def hides_cursor(state: State) -> bool:
    """Return whether a run has hidden the mouse's cursor, or has captured the mouse."""
    mouse: MouseState = state.tables.get(MOUSE, {}).get(None, UNTOUCHED)
    return mouse.is_hidden or mouse.is_locked


class Controls:
    """Collects the keyboard and mouse input of each frame, and says which input is wanted."""

    def __init__(self, machine: Machine, instances: Instances, placements: Placements) -> None:
        self._state, self._instances, self._placements = machine.state, instances, placements
        table = machine.state.table
        self.key_events: dict[int, tuple[str, bool, str]] = table("flowlab/key events")
        """The key events since the last frame, in order: a code, whether it went down, its text."""
        self.held: dict[str, tuple[int, str]] = table("flowlab/held")
        """The keys that are down, by code: the frame in which each went down, and its text."""
        self._button_events: dict[int, tuple[int | None, Point | None, int, bool]] = table(
            "flowlab/button events"
        )
        self._mouse: dict[None, MouseState] = table(MOUSE)
        self.clicks: list[tuple[int | None, int, bool]] = []
        """This frame's clicks: the instance under the mouse, the button, whether it went down."""
        self.hovered: int | None = None
        self.keys: set[str] = set()
        self.types: dict[str, set[int]] = {CLICKS: set(), HOVERS: set()}
        """The object types that listen for clicks, and those that listen for hovers."""
        self.spawnable: set[int] = set()
        """The types whose behaviours a spawned instance may have."""
        self.takes_any_click = self.follows_mouse = False
        self._hooks = machine.hooks
        clicked = partial(self._wants, CLICKS)
        machine.hooks.update(
            key=Hook(self._key, lambda code: code in self.keys or ANY in self.keys),
            press=Hook(partial(self._button, True), clicked),
            release=Hook(partial(self._button, False), clicked),
            select=Hook(self._select, clicked),
            hover=Hook(self._hover, partial(self._is_handled, HOVERS)),
            move=Hook(self._move, lambda _: self.follows_mouse or self._on_spawned(HOVERS)),
        )

    @property
    def mouse(self) -> MouseState:
        return self._mouse.get(None, UNTOUCHED)

    @mouse.setter
    def mouse(self, mouse: MouseState) -> None:
        self._mouse[None] = mouse

    @property
    def point(self) -> Point:
        """Where the mouse is in the level, or the origin until it has moved."""
        return self.mouse.point or (0.0, 0.0)

    @property
    def has_moved(self) -> bool:
        """Whether the mouse is free, and has moved since the last frame."""
        return self.mouse.moved_in == self._state.frame and not self.mouse.is_locked

    def lock(self, is_locked: bool) -> None:
        self.mouse = self.mouse._replace(is_locked=is_locked)

    def hide_cursor(self, is_hidden: bool) -> None:
        self.mouse = self.mouse._replace(is_hidden=is_hidden)

    def listen_to_wheel(self) -> None:
        self._hooks["wheel"] = Hook(self._add_notches)

    def listen_to_motion(self) -> None:
        self._hooks["motion"] = Hook(self._add_motion, lambda _: self.mouse.is_locked)

    def open_frame(self) -> None:
        """Find the instances that this frame's clicks and the mouse are over."""
        events = self._button_events.values()
        self.clicks = [(self._under(node, at), button, down) for node, at, button, down in events]
        if self.types[HOVERS]:
            self.hovered = self._under(self.mouse.over, self.mouse.point)

    def close_frame(self) -> None:
        """Forget the key and button events that this frame has handled."""
        self.key_events.clear()
        self._button_events.clear()
        if (mouse := self.mouse).wheel or mouse.motion != UNTOUCHED.motion:
            self.mouse = mouse._replace(wheel=0.0, motion=UNTOUCHED.motion)

    def _add_notches(self, _target: None, by: float) -> None:
        self.mouse = self.mouse._replace(wheel=self.mouse.wheel + by)

    def _add_motion(self, _target: None, by: Point) -> None:
        if (mouse := self.mouse).is_locked:
            self.mouse = mouse._replace(motion=(mouse.motion[0] + by[0], mouse.motion[1] + by[1]))

    def _key(self, code: str, key: KeyInput) -> None:
        if key.is_down == (code in self.held):  # The system's own repeats are not Flowlab's.
            return
        self.key_events[len(self.key_events)] = code, key.is_down, key.text
        if key.is_down:
            self.held[code] = self._state.frame, key.text
        else:
            del self.held[code]

    def _button(self, is_down: bool, node: int | None, event: MouseInput) -> None:
        self._move(node, event)
        at = self.mouse.point
        self._button_events[len(self._button_events)] = node, at, event.button, is_down
        if event.button == LEFT:
            self.mouse = self.mouse._replace(left_button=(is_down, self._state.frame))

    def _select(self, node: int, _ray: object) -> None:
        """Record a whole click, unless the host has also told of its press or release."""
        is_down, frame = self.mouse.left_button
        if not is_down and frame != self._state.frame:
            for goes_down in (True, False):
                self._button_events[len(self._button_events)] = node, None, LEFT, goes_down

    def _hover(self, node: int | None, _controller: int) -> None:
        self.mouse = self.mouse._replace(over=node)

    def _move(self, _node: int | None, event: MouseInput) -> None:
        if event.point is not None:
            point = bounded(event.point[0] * CELL), bounded(0.0 - event.point[1] * CELL)
            if point != self.mouse.point:
                self.mouse = self.mouse._replace(point=point, moved_in=self._state.frame)

    def _under(self, node: int | None, point: Point | None) -> int | None:
        """Return the instance under the mouse. A spawned one has no node, so its box is used."""
        instances = self._instances
        if point is not None and instances.spawned:
            listening = {
                each for each in self.spawnable if any(self._has(use, each) for use in self.types)
            }
            x, y = point[0] / CELL, -point[1] / CELL
            for instance in reversed(instances.spawned):
                is_listening = instances.types[instance] in listening
                if is_listening and self._placements.of(instance).covers(x, y):
                    return instance
        found = self._placed(node)
        return found if found in instances.types else None

    def _placed(self, node: int | None) -> int | None:
        placed = self._instances.level.placed
        return next((up for up in self._instances.scene.ancestry(node) if up in placed), None)

    def _has(self, use: str, type_: int) -> bool:
        return not self.types[use].isdisjoint(self._instances.level.types[type_].lineage)

    def _is_handled(self, use: str, node: int | None) -> bool:
        found, instances = self._placed(node), self._instances
        if found is None or (self._state.frame and found not in instances.types):
            return False
        return self._has(use, instances.level.placed[found])

    def _on_spawned(self, use: str) -> bool:
        return bool(self._instances.spawned) and not self.types[use].isdisjoint(self.spawnable)

    def _wants(self, use: str, node: int | None) -> bool:
        return self.takes_any_click or self._is_handled(use, node) or self._on_spawned(use)

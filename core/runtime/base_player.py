"""What a user can do with a running graph. `Player` and `Debugger` both offer it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence

from ..asset import Asset
from ..diagnostics import Diagnostic, quote
from ..scene.camera import Camera
from ..scene.properties import DerivedProperty
from ..values import Value
from . import picking
from .inputs import CheckedInput, InputChecker, NotFoundError, Point
from .journal import Input
from .machine import Machine
from .snapshots import Snapshot
from .verbose_log import RunLog

DEFAULT_STEP = 1 / 60


class BasePlayer(ABC):
    """One run of one graph. Inputs take effect at once, as the opening of the next frame.

    A run is a series of turns: each input is a turn, and so is each frame.
    """

    verbose: bool | None
    """Whether the verbose log is on for all contexts or none. None leaves that to the file."""
    verbose_log: RunLog | None
    """The latest actions of the contexts that are logged; None if there are no such contexts."""

    def __init__(self, asset: Asset, graph_index: int, machine: Machine) -> None:
        self.asset, self.graph_index, self.machine = asset, graph_index, machine
        self.graph, self.scene = machine.graph, machine.scene
        self.state, self.outbox = machine.state, machine.outbox
        self.inputs = InputChecker(self.graph, self.scene)

    @property
    def variables(self) -> Variables:
        """The variables, by index or by name. Assigning to one is an input."""
        return Variables(self, self.graph.first_variable(len(self.scene.initial)))

    @property
    @abstractmethod
    def journal(self) -> list[Input]:
        """The run's inputs. After `restore`, this includes those that are still to come."""

    @property
    @abstractmethod
    def progress(self) -> int:
        """How many turns have been played."""

    @abstractmethod
    def snapshot(self) -> Snapshot:
        """Save the state, to go back to it with `restore`."""

    @abstractmethod
    def restore(self, snapshot: Snapshot) -> None:
        """Go to a snapshot.

        `replay` then follows the journal, whereas a new tick or input drops the rest of the
        journal.
        """

    @abstractmethod
    def replay(self, frame: int) -> None:
        """Play up to a frame, taking the inputs and the step from the journal."""

    @abstractmethod
    def _play_new_turn(self, given: CheckedInput | None) -> None:
        """Play an input, or else a frame, in place of any future that the journal holds."""

    @property
    def frame(self) -> int:
        """The last frame played; -1 before the start."""
        return self.state.frame - 1

    @property
    def time(self) -> float:
        return self.state.time

    @property
    def stopped(self) -> Diagnostic | None:
        """Why the graph no longer runs, if it went past a limit."""
        return self.state.stopped

    @property
    def unhandled(self) -> list[Diagnostic]:
        """What has gone wrong without stopping the graph, such as an `err` flow with no link."""
        return list(self.machine.warnings.values())

    def start(self) -> None:
        """Play frame 0, unless that is done."""
        if self.frame < 0:
            self._play_new_turn(None)

    def tick(self, seconds: float = DEFAULT_STEP) -> None:
        """Play the next frame, that many seconds after the last."""
        if not self.state.frame:
            self.start()
        if seconds != self.state.delta:
            self.give(self.inputs.step(seconds))
        self._play_new_turn(None)

    def give(self, given: CheckedInput) -> None:
        """Record and apply an input that `self.inputs` has checked."""
        if given.needs_start:
            self.start()
        self._play_new_turn(given)

    def select(
        self,
        node: int | str,
        point: Point = None,
        origin: Point = None,
        controller: int = 0,
    ) -> None:
        """Click a scene node. `point` is where the ray hits it, and `origin` where it starts."""
        self.give(self.inputs.select(node, point, origin, controller))

    def hover(self, node: int | str | None, controller: int = 0) -> None:
        """Point a controller at a scene node, or at none."""
        self.give(self.inputs.hover(node, controller))

    def press(
        self, node: int | str | None, point: Point = None, controller: int = 0, button: int = 0
    ) -> None:
        """Press a mouse button, over a scene node or over none."""
        self.give(self.inputs.mouse("press", node, point, controller, button))

    def release(
        self, node: int | str | None, point: Point = None, controller: int = 0, button: int = 0
    ) -> None:
        """Release a mouse button, over a scene node or over none."""
        self.give(self.inputs.mouse("release", node, point, controller, button))

    def move(self, node: int | str | None, point: Point = None, controller: int = 0) -> None:
        """Move the mouse, over a scene node or over none."""
        self.give(self.inputs.mouse("move", node, point, controller, 0))

    def key_down(
        self,
        code: str,
        text: str | None = None,
        repeat: bool = False,
        modifiers: Sequence[str] = (),
    ) -> None:
        """Press a key, given by a browser's code such as `KeyA`.

        The modifiers are shift, ctrl, alt and meta.
        """
        self.give(self.inputs.key(code, True, text, repeat, modifiers))

    def key_up(self, code: str, text: str | None = None, modifiers: Sequence[str] = ()) -> None:
        """Release a key, given by a browser's code such as `KeyA`."""
        self.give(self.inputs.key(code, False, text, False, modifiers))

    def send(self, event: int | str, values: Mapping[str, Value] | None = None) -> None:
        """Deliver a custom event at once. A value that is left out keeps its initial value."""
        self.give(self.inputs.send(event, values or {}))

    def set(self, pointer: str, value: Value) -> None:
        """Write the scene property at a JSON pointer."""
        self.give(self.inputs.pointer(pointer, value))

    def set_camera(self, camera: Camera) -> None:
        """Tell the graph where the active camera is."""
        self.give(self.inputs.camera(camera))

    def get(self, pointer: str, type: str | None = None) -> Value:
        """Return a property's value. With `type="int"`, a parent or other link is an index."""
        found = self.scene.find(pointer, type)
        if isinstance(found, DerivedProperty):
            if (value := found.read(self.state)) is not None:
                return value
        elif found:
            simulation = self.machine.simulation
            return simulation.value(found.slot) if simulation else self.state.slots[found.slot]
        raise NotFoundError(f"the scene has no property {quote(pointer)}")

    def reacts_to_select(self, node: int) -> bool:
        """Whether a click on a scene node would reach a handler."""
        return picking.reacts(self.machine, [picking.SELECT], node) or self.wants("select", node)

    def reacts_to_hover(self, node: int) -> bool:
        """Whether hovering over a scene node would reach a handler."""
        kinds = [picking.HOVER_IN, picking.HOVER_OUT]
        return picking.reacts(self.machine, kinds, node) or self.wants("hover", node)

    def wants(self, kind: str, target: int | str | None) -> bool:
        """Whether the graph has a use for a key, or for a press, release or move over a node."""
        hook = self.machine.hooks.get(kind)
        return bool(hook and hook.wants(target)) or kind in self.machine.listeners


class Variables:
    """A player's variables, by index or by name. Assigning to one is an input."""

    def __init__(self, player: BasePlayer, first_slot: int) -> None:
        self._player, self._first = player, first_slot

    def __getitem__(self, key: int | str) -> Value:
        return self._player.state.slots[self._first + self._player.inputs.variable_index(key)]

    def __setitem__(self, key: int | str, value: Value) -> None:
        self._player.give(self._player.inputs.variable(key, value))

    def __len__(self) -> int:
        return len(self._player.graph.variables)

    def __iter__(self) -> Iterator[Value]:
        return iter(self._player.state.slots[self._first : self._first + len(self)])

"""A player that can be asked what it has done."""

from collections.abc import Iterable, Sequence
from itertools import islice, starmap
from typing import NamedTuple

from ..asset import Asset
from ..diagnostics import quote
from ..graph import Link
from ..runtime.base_player import BasePlayer
from ..runtime.inputs import CheckedInput, NotFoundError
from ..runtime.journal import Input
from ..runtime.player import Player
from ..runtime.snapshots import Snapshot
from ..values import Value, has_nan
from ..view.names import Names
from .recorder import BY_PHYSICS, Recorder


class Write(NamedTuple):
    """The last write to a variable or a property."""

    frame: int
    node: int | None
    """The node that wrote; None for a write by physics, or from outside the graph."""
    event: int | None
    """The handler whose flow led there, or the node whose `done` flow did."""
    text: str


class Pending(NamedTuple):
    """A piece of work that a node has begun, and that has not ended."""

    kind: str
    """`delay`, `interpolation` or `animation`."""
    node: int
    text: str


class Inspector(BasePlayer):
    """Plays a graph through a `Player` of its own, and keeps a record of what each node did."""

    def __init__(
        self,
        asset: Asset,
        seed: int = 0,
        graph: int | None = None,
        *,
        journal: Sequence[Input] = (),
        verbose: bool | None = None,
    ) -> None:
        self.recorder = Recorder(len(asset.graph(graph).nodes))
        self.player = Player(
            asset, seed, graph, trace=self.recorder, journal=journal, verbose=verbose
        )
        self.verbose, self.verbose_log = verbose, self.player.verbose_log
        super().__init__(asset, self.player.graph_index, self.player.machine)
        self.names = Names(self.graph, self.scene)
        self.hits = self.recorder.record.hits
        """How often each node has been activated. A value node never is."""

    @property
    def journal(self) -> list[Input]:
        return self.player.journal

    @property
    def progress(self) -> int:
        return self.player.progress

    def snapshot(self) -> Snapshot:
        return self.player.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        self.player.restore(snapshot)

    def replay(self, frame: int) -> None:
        self.player.replay(frame)

    def _play_new_turn(self, given: CheckedInput | None) -> None:
        self.player.prepare_turn(given)
        self.player.play_turn()

    def reached(self, among: Iterable[int] | None = None) -> set[int]:
        """Return the nodes that have been activated, and the value nodes that those read."""
        nodes = range(len(self.hits)) if among is None else among
        return self.graph.with_inputs(filter(self.hits.__getitem__, nodes))

    def input(self, node: int, socket: str) -> Value:
        """Return the present value at an input socket."""
        return self.recorder.tables.operand(node, socket).get()

    def output(self, node: int, socket: str) -> Value:
        """Return the present value at an output socket."""
        return self.recorder.tables.outputs[node, socket].get()

    def given(self, node: int) -> str:
        """Return a node's present inputs, in words."""
        names, sockets = self.names, list(self.graph.nodes[node].sockets.inputs)
        shown = (
            f"{names.socket(node, s)} = {names.value(self.input(node, s))}" for s in sockets[:6]
        )
        return ", ".join(shown) + (", …" if len(sockets) > 6 else "")

    def mention(self, node: int) -> str:
        """Return a node's name for the middle of a sentence, with what it now acts on."""
        return self.names.mention(node, self.input)

    def source_of_nan(self, node: int, socket: str) -> tuple[str, int]:
        """Return where the NaN at an input socket first appears: a sentence, and the node."""
        nodes, found = self.graph.nodes, [socket]
        while found and isinstance(source := nodes[node].inputs[found[0]], Link):
            node = source.node
            inputs = () if nodes[node].has_flows else nodes[node].sockets.inputs
            found = [name for name in inputs if has_nan(self.input(node, name))]
        if found:
            return f"It is the constant at {found[0]} of {self.mention(node)}.", node
        given = self.given(node)
        return f"It comes from {self.mention(node)}{f', given {given}' if given else ''}.", node

    def slot(self, key: int | str) -> int:
        """Return the slot of a variable, by index or name, or of a property, by pointer."""
        if not (isinstance(key, str) and key.startswith("/")):
            return self.machine.first_variable + self.inputs.variable_index(key)
        if key not in self.scene.stored:
            raise NotFoundError(f"the scene has no property {quote(key)} that can be written")
        return self.scene.stored[key].slot

    def last_write(self, key: int | str) -> Write | None:
        """Return the last write to a variable or a property, or None if there was none."""
        write = self.recorder.record.written.get(self.slot(key))
        if write is None:
            return None
        node, cause, frame = write
        if cause == BY_PHYSICS:
            return Write(frame, None, None, f"Written in frame {frame} by physics.")
        text = f"Written in frame {frame} " + (
            "from outside the graph" if node is None else f"by {self.names.mention(node)}"
        )
        if cause is not None:
            is_done = not self.graph.nodes[cause].is_trigger
            text += f", after {self.names.mention(cause)}{' was done' if is_done else ''}"
        return Write(frame, node, cause, f"{text}.")

    def pending(self, most: int = 1000) -> list[Pending]:
        """Return the delays, interpolations and animations under way, up to `most` of each."""
        state, names, found = self.state, self.names, []
        for due, _, node in sorted(state.delays.values())[:most]:
            found.append(Pending("delay", node, f"Done in {max(due - state.time, 0):.2f} s"))
        for slot, each in list(state.interpolations.items())[:most]:
            left = max(each.began + each.duration - state.time, 0)
            text = f"{names.slot(slot)} to {names.value(each.target)}, {left:.2f} s left"
            found.append(Pending("interpolation", each.node, text))
        for reference, playback in list(state.playbacks.items())[:most]:
            playhead = state.slots[self.scene.animations[reference].status + 1]
            text = f"{names.pointer(reference)} at {playhead:.2f} s"
            found.append(Pending("animation", playback.node, text))
        for lister in self.machine.pending_work:
            found += starmap(Pending, islice(lister(), most))
        return found


def sentence(text: str) -> str:
    """Return a text with a capital letter and a full stop."""
    return f"{text[:1].upper()}{text[1:]}."

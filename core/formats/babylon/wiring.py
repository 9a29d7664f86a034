"""Reads one saved graph: its blocks, and the links between their sockets."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...diagnostics import Diagnostic, child, error, misfit, quote
from ...graph import Link
from ...limits import FAULTS
from ...values import Value
from ..gltf.document import Json
from . import limits
from .catalogue import Block, Config, Shape
from .literals import Finder, parse
from .third_party import block_for
from .values import default_for

Id = str | int | float
SIDES = ("dataInputs", "dataOutputs", "signalOutputs", "signalInputs")
"""In the order that Babylon connects them, which decides the order of a fan-out."""
OTHER_END = dict(
    zip(SIDES, ("dataOutputs", "dataInputs", "signalInputs", "signalOutputs"), strict=True)
)
LOADER = "It needs Babylon's glTF loader. Use the glTF file itself"
REFUSED = {
    **dict.fromkeys(
        (
            f"FlowGraph{name}Block"
            for name in (
                *("PhysicsCollisionEvent", "ApplyForce", "ApplyImpulse", "SetLinearVelocity"),
                *("SetAngularVelocity", "SetPhysicsMotionType", "GetLinearVelocity"),
                *("GetAngularVelocity", "GetPhysicsMassProperties"),
            )
        ),
        "It needs a physics engine",
    ),
    **dict.fromkeys(
        ("FlowGraphCodeExecutionBlock", "FlowGraphFunctionReference"), "It needs JavaScript"
    ),
    "FlowGraphJsonPointerParserBlock": LOADER,
}
LOADERS_OWN = ("useVirtualTimeline", "useVirtualStopAt")
"""Settings that only Babylon's KHR_interactivity importer makes."""


class Saved(NamedTuple):
    """A block as the file has it."""

    block: Block
    config: Config
    shape: Shape
    defaults: dict[str, Value]
    id: object
    location: str


class FaultError(Exception):
    def __init__(self, message: str, location: str, is_refusal: bool = False) -> None:
        self.diagnostic = (
            Diagnostic("unsupported-block", "error", message, location)
            if is_refusal
            else Diagnostic("bad-block", "error", message, location)
        )


class Size:
    """Counts what a file makes of its blocks, and raises FlowgraphError past a limit."""

    def __init__(self, location: str) -> None:
        self._location, self._blocks, self._sockets = location, 0, 0

    def add(self, blocks: int, sockets: int = 0) -> None:
        self._blocks += blocks
        self._sockets += sockets
        if self._blocks > limits.BLOCKS or self._sockets > limits.SOCKETS:
            most = f"{limits.BLOCKS:,} blocks or {limits.SOCKETS:,} sockets"
            message = f"With its contexts, the file has more than {most}."
            raise error("size-limit", message, self._location)


def objects_at(owner: Json, key: str, location: str) -> Iterator[tuple[Json, str]]:
    items = owner.get(key)
    if items is not None and not isinstance(items, list):
        raise FaultError(misfit("an array", items), child(location, key))
    for index, item in enumerate(items or ()):
        at = f"{location}/{key}/{index}"
        if not isinstance(item, dict):
            raise FaultError(misfit("an object", item), at)
        yield item, at


class Wiring:
    def __init__(
        self, source: Json, location: str, find: Finder, faults: list[Diagnostic], size: Size
    ) -> None:
        """Raises FaultError for what leaves no more to say. Other faults are added to the list."""
        self.blocks: list[Saved] = []
        self.sources: dict[Link, Link] = {}
        """By data input."""
        self.targets: dict[Link, dict[Link, None]] = defaultdict(dict)
        """By signal output, in order."""
        self.sockets: dict[str, dict[Any, Link]] = {side: {} for side in SIDES}
        """By the id of a connection point."""
        self._points: list[tuple[str, Link, Any, str]] = []
        contexts = source.get("executionContexts")
        before, copies = len(faults), len(contexts) if contexts and type(contexts) is list else 1
        size.add(copies)
        for item, at in objects_at(source, "allBlocks", location):
            try:
                self.blocks.append(saved := self._block(item, at, find))
                size.add(copies, copies * sum(map(len, saved.shape)))
            except FaultError as fault:
                if len(faults) >= FAULTS:
                    raise
                faults.append(fault.diagnostic)
        if len(faults) == before:
            for point in self._points:
                self._connect(*point)

    def _block(self, item: Json, at: str, find: Finder) -> Saved:
        name, given = item.get("className"), item.get("config") or {}
        who = f"Block {quote(item.get('uniqueId'))} ({quote(name).strip(chr(34))})"
        block = block_for(name) if isinstance(name, str) else None
        if not isinstance(given, dict):
            raise FaultError(f"{who} has a configuration that is not an object.", f"{at}/config")
        if block is None or any(map(given.get, LOADERS_OWN)):
            why = LOADER if block else REFUSED.get(str(name), "Its class is unknown")
            raise FaultError(f"{who} cannot run. {why}.", at, is_refusal=True)
        try:
            config = {key: _setting(key, value, find) for key, value in given.items()}
            shape, index = block.shape(config), len(self.blocks)
            defaults = dict(shape.inputs)
            known = shape.inputs, shape.outputs, {*shape.exits, "error"}, {*shape.entries}
            for side, names in zip(SIDES, known, strict=True):
                for point, where in objects_at(item, side, at):
                    socket = point.get("name")
                    if side == "signalInputs" and socket == "in" and not shape.entries:
                        continue  # Older versions saved one for event blocks.
                    if not isinstance(socket, str) or socket not in names:
                        raise FaultError(f"{who} has no socket {quote(socket)}.", where)
                    if side == "dataInputs" and point.get("defaultValue") is not None:
                        defaults[socket] = parse(point["defaultValue"], find)
                    if isinstance(id_ := point.get("uniqueId"), Id):
                        self.sockets[side][id_] = Link(index, socket)
                    self._points.append(
                        (side, Link(index, socket), point.get("connectedPointIds"), where)
                    )
        except ValueError as why:
            raise FaultError(f"{who} cannot be read: {why}.", at) from None
        return Saved(block, config, shape, defaults, item.get("uniqueId"), at)

    def _connect(self, side: str, own: Link, ids: Any, at: str) -> None:
        """A link may be listed at either end, or at both."""
        if ids is not None and not isinstance(ids, list):
            raise FaultError(misfit("an array", ids), f"{at}/connectedPointIds")
        for id_ in ids or ():
            other = self.sockets[OTHER_END[side]].get(id_) if isinstance(id_, Id) else None
            if other is None:
                raise FaultError(f"A link leads to {quote(id_)}, which no fitting socket has.", at)
            giver, taker = (other, own) if side.endswith("Inputs") else (own, other)
            if side.startswith("signal"):
                self.targets[giver][taker] = None
            elif self.sources.setdefault(taker, giver) != giver:
                raise FaultError(f"The input {quote(taker.socket)} has two links.", at)


def _setting(key: str, value: Any, find: Finder) -> Value:
    """An event's value may well be named `value` or `type`, so its data is not itself a value."""
    if key != "eventData":
        return parse(value, find)
    if isinstance(value, list):
        value = {str(x.get("id")): x for x in value if isinstance(x, dict) and x.get("eventData")}
    entries = value.items() if isinstance(value, dict) else ()
    described = ((name, each) for name, each in entries if isinstance(each, dict))
    return {
        name: default_for(parse(each.get("type"), find))
        if each.get("value") is None
        else parse(each["value"], find)
        for name, each in described
    }

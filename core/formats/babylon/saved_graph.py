"""Reads one saved graph: its blocks, and the links between their sockets."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...diagnostics import Diagnostic, child, error, misfit, quote
from ...graph import Link
from ...values import Value
from ..gltf.document import Json
from . import limits
from .block_definition import BlockDefinition, BlockSockets, Config
from .data_cycles import unroll_cycles
from .literals import Finder, parse
from .third_party import block_for
from .values import default_for

Id = str | int | float
SIDES = ("dataInputs", "dataOutputs", "signalOutputs", "signalInputs")
"""The lists of sockets, in the order that Babylon connects them, which orders a fan-out."""
OTHER_END = dict(
    zip(SIDES, ("dataOutputs", "dataInputs", "signalInputs", "signalOutputs"), strict=True)
)
LOADER = "It needs Babylon's glTF loader. Use the glTF file itself"
REFUSED = dict.fromkeys(
    ("FlowGraphCodeExecutionBlock", "FlowGraphFunctionReference"), "It needs JavaScript"
)
"""Why each block class that cannot run here is refused, by class name."""
POINTER_PARSER = "FlowGraphJsonPointerParserBlock"
NO_SCENE = "Its pointer needs a glTF scene: give one, or embed the graph in it"
LOADERS_OWN = ("useVirtualTimeline", "useVirtualStopAt")
"""Settings that only Babylon's KHR_interactivity importer makes."""


class SavedBlock(NamedTuple):
    """A block as the file has it."""

    definition: BlockDefinition
    config: Config
    sockets: BlockSockets
    defaults: dict[str, Value]
    id: object
    location: str


class SavedContext(NamedTuple):
    """An execution context as the file has it."""

    name: str
    variables: dict[str, Value]
    socket_values: dict[str, Value]
    """By the id of a connection point."""
    is_logged: bool


class MalformedGraphError(Exception):
    """A fault in a Babylon file, with the diagnostic that reports it."""

    def __init__(self, message: str, location: str, is_refusal: bool = False) -> None:
        self.diagnostic = (
            Diagnostic("unsupported-block", "error", message, location)
            if is_refusal
            else Diagnostic("bad-block", "error", message, location)
        )


class SizeCounter:
    """Counts a file's blocks and sockets over all contexts. Raises FlowgraphError past a limit."""

    def __init__(self, location: str) -> None:
        self._location, self._blocks, self._sockets = location, 0, 0

    def add(self, blocks: int, socket_ids: int = 0) -> None:
        self._blocks += blocks
        self._sockets += socket_ids
        if self._blocks > limits.BLOCKS or self._sockets > limits.SOCKETS:
            most = f"{limits.BLOCKS:,} blocks or {limits.SOCKETS:,} sockets"
            message = f"With its contexts, the file has more than {most}."
            raise error("size-limit", message, self._location)


def objects_at(owner: Json, key: str, location: str) -> Iterator[tuple[Json, str]]:
    """Yield each object of an array with its location. Raises MalformedGraphError for others."""
    items = owner.get(key)
    if items is not None and not isinstance(items, list):
        raise MalformedGraphError(misfit("an array", items), child(location, key))
    for index, item in enumerate(items or ()):
        at = f"{location}/{key}/{index}"
        if not isinstance(item, dict):
            raise MalformedGraphError(misfit("an object", item), at)
        yield item, at


class SavedGraph:
    """The blocks of one saved graph, the links between their sockets, and its contexts."""

    def __init__(self, source: Json, location: str, find: Finder, has_gltf: bool) -> None:
        self.source, self._location, self._find, self._has_gltf = source, location, find, has_gltf
        self.faults: list[Diagnostic] = []
        """Why the graph cannot run."""
        self.warnings: list[Diagnostic] = []
        self.contexts: list[SavedContext] = []
        """A graph that is saved without one has an empty one."""
        self.origins: list[int] = []
        """For each block, its place in the file. Copies that unroll a data cycle come last."""
        self.blocks: list[SavedBlock] = []
        self.sources: dict[Link, Link] = {}
        """The data output that feeds each linked data input."""
        self.targets: dict[Link, dict[Link, None]] = defaultdict(dict)
        """The signal inputs that each signal output leads to, in order."""
        self.socket_ids: dict[str, dict[Id, Link]] = {side: {} for side in SIDES}
        """The sockets of each side, by the id of their connection point."""
        self._points: list[tuple[str, Link, object, str]] = []

    def read(self, size: SizeCounter, most_faults: int) -> None:
        """Read the graph, or else find its `faults`. Raises FlowgraphError past a limit."""
        try:
            self._read(size, most_faults)
        except MalformedGraphError as fault:
            self.faults.append(fault.diagnostic)

    def _read(self, size: SizeCounter, most_faults: int) -> None:
        contexts = self.source.get("executionContexts")
        copies = len(contexts) if contexts and type(contexts) is list else 1
        size.add(copies)
        for item, at in objects_at(self.source, "allBlocks", self._location):
            try:
                self.blocks.append(saved := self._block(item, at, self._find))
                size.add(copies, copies * sum(map(len, saved.sockets)))
            except MalformedGraphError as fault:
                if len(self.faults) >= most_faults:
                    raise
                self.faults.append(fault.diagnostic)
        if self.faults:
            return
        for point in self._points:
            self._connect(*point)
        for saved in self._unroll_cycles():
            size.add(copies, copies * sum(map(len, saved.sockets)))
        listed = list(objects_at(self.source, "executionContexts", self._location))
        for place, (context, at) in enumerate(listed or [({}, self._location)]):
            values = (self._values(context, k, at) for k in ("_userVariables", "_connectionValues"))
            name = str(context.get("name") or f"Context {place}")
            variables, socket_values = values
            is_logged = bool(context.get("enableLogging"))
            self.contexts.append(SavedContext(name, variables, socket_values, is_logged))

    def _values(self, context: Json, key: str, at: str) -> dict[str, Value]:
        given, found = context.get(key) or {}, {}
        if not isinstance(given, dict):
            raise MalformedGraphError(misfit("an object", given), f"{at}/{key}")
        for name, value in given.items():
            try:
                found[name] = parse(value, self._find)
            except ValueError as why:
                message = f"The value cannot be read: {why}."
                raise MalformedGraphError(message, child(at, key, name)) from None
        return found

    def _unroll_cycles(self) -> list[SavedBlock]:
        """Break the cycles among data blocks, and return the copies that this has added."""
        blocks = self.blocks
        computed = {i for i, each in enumerate(blocks) if not any(each.sockets[2:])}
        try:
            self.sources, copied, cut = unroll_cycles(self.sources, computed, len(blocks))
        except ValueError as why:
            message = f"The values of some blocks form loops, and {why}."
            raise MalformedGraphError(message, self._location) from None
        for index, socket in dict.fromkeys(cut):
            what = f"The input {quote(socket)} of block {quote(blocks[index].id)}"
            message = f"{what} depends on that block's own value, and then gives its default."
            self.warnings.append(
                Diagnostic("data-cycle", "warning", message, blocks[index].location)
            )
        self.origins = [*range(len(blocks)), *copied]
        copies = [blocks[index]._replace(id=None) for index in copied]
        blocks += copies
        return copies

    def _block(self, item: Json, at: str, find: Finder) -> SavedBlock:
        name, given = item.get("className"), item.get("config") or {}
        who = f"Block {quote(item.get('uniqueId'))} ({quote(name).strip(chr(34))})"
        definition = block_for(name) if isinstance(name, str) else None
        if not isinstance(given, dict):
            raise MalformedGraphError(
                f"{who} has a configuration that is not an object.", f"{at}/config"
            )
        if definition is None or any(map(given.get, LOADERS_OWN)):
            why = LOADER if definition else REFUSED.get(str(name), "Its class is unknown")
            raise MalformedGraphError(f"{who} cannot run. {why}.", at, is_refusal=True)
        if name == POINTER_PARSER and not self._has_gltf:
            raise MalformedGraphError(f"{who} cannot run. {NO_SCENE}.", at, is_refusal=True)
        try:
            config = {key: _setting(key, value, find) for key, value in given.items()}
            sockets, index = definition.sockets(config), len(self.blocks)
            defaults = dict(sockets.inputs)
            known = (
                sockets.inputs,
                sockets.outputs,
                {*sockets.signal_outputs, "error"},
                {*sockets.signal_inputs},
            )
            for side, names in zip(SIDES, known, strict=True):
                for point, where in objects_at(item, side, at):
                    socket = point.get("name")
                    if side == "signalInputs" and socket == "in" and not sockets.signal_inputs:
                        continue  # Older versions saved one for event blocks.
                    if not isinstance(socket, str) or socket not in names:
                        raise MalformedGraphError(f"{who} has no socket {quote(socket)}.", where)
                    if side == "dataInputs" and point.get("defaultValue") is not None:
                        defaults[socket] = parse(point["defaultValue"], find)
                    if isinstance(id_ := point.get("uniqueId"), Id):
                        self.socket_ids[side][id_] = Link(index, socket)
                    self._points.append(
                        (side, Link(index, socket), point.get("connectedPointIds"), where)
                    )
        except ValueError as why:
            raise MalformedGraphError(f"{who} cannot be read: {why}.", at) from None
        return SavedBlock(definition, config, sockets, defaults, item.get("uniqueId"), at)

    def _connect(self, side: str, own: Link, ids: object, at: str) -> None:
        """Record a socket's links. A link may be listed at either end, or at both."""
        if ids is not None and not isinstance(ids, list):
            raise MalformedGraphError(misfit("an array", ids), f"{at}/connectedPointIds")
        for id_ in ids or ():
            other = self.socket_ids[OTHER_END[side]].get(id_) if isinstance(id_, Id) else None
            if other is None:
                raise MalformedGraphError(
                    f"A link leads to {quote(id_)}, which no fitting socket has.", at
                )
            source, target = (other, own) if side.endswith("Inputs") else (own, other)
            if side.startswith("signal"):
                self.targets[source][target] = None
            elif self.sources.setdefault(target, source) != source:
                raise MalformedGraphError(f"The input {quote(target.socket)} has two links.", at)


def _setting(key: str, value: object, find: Finder) -> Value:
    """Parse one setting of a block.

    `eventData` is parsed by member, since an event's value may be named `value` or `type`.
    """
    if key != "eventData":
        return parse(value, find)
    if isinstance(value, list):
        value = {str(x.get("id")): x for x in value if isinstance(x, dict) and x.get("eventData")}
    members = value.items() if isinstance(value, dict) else ()
    described = ((name, each) for name, each in members if isinstance(each, dict))
    return {
        name: default_for(parse(each.get("type"), find))
        if each.get("value") is None
        else parse(each["value"], find)
        for name, each in described
    }

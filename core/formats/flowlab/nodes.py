"""Turns one type's payload into nodes of the level's graph."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from ...diagnostics import quote
from ...graph import Graph, Link, Node, NodeSource, Sockets, Usage
from ...runtime.operation import SettingContext
from .behaviours.bundles import crossing
from .behaviours.triggers import codes_of
from .game import Order
from .kinds import Kind, Ports, kind_of
from .level import Level
from .part import OUTPUTS, PLACE, Place
from .payload import BUNDLE, BUNDLE_INPUT, BUNDLE_OUTPUT, CUSTOM, Entry, Payload, Port
from .settings import read_settings

LONGEST_SUBJECT = 60


class NodeReader:
    def __init__(self, graph: Graph, level: Level, type_: int, payload: Payload) -> None:
        self._graph, self._level, self._type = graph, level, type_
        self.payload, self.entries, self.first = payload, payload.entries, len(graph.nodes)
        self.kinds = list(map(kind_of, self.entries))
        self.disabled: set[int] = set()
        """The nodes of an inferred type whose settings cannot be read."""
        self._members = tuple(f"/nodes/{node}" for node in level.members[type_])
        self._doors: dict[tuple[str, Port], list[int]] = defaultdict(list)
        """By direction and a bundle's port: the nodes inside that provide it."""
        self._find_doors()
        self._ports = list(map(self._ports_of, range(len(self.entries))))
        self._targets: dict[Port, dict[Port, None]] = defaultdict(dict)
        self._fed: dict[int, set[str]] = defaultdict(set)
        self._linked: dict[int, set[str]] = defaultdict(set)
        self._follow_wires()

    def add_nodes(self, context: str) -> None:
        relays, nodes = self._relays(), self._graph.nodes
        for index, (entry, kind) in enumerate(zip(self.entries, self.kinds, strict=True)):
            inputs, outputs = self._ports[index]
            config = self._config(index)
            runs = config is not None
            sockets = Sockets({}, OUTPUTS if runs else {}, tuple(inputs), tuple(outputs))
            node = Node(_op(entry, kind), sockets, {}, {}, {}, len(nodes), runs)
            subject = "opaque" if entry.type == CUSTOM else "unsupported"
            if index in self.disabled:
                subject = "unknown settings"
            if kind and config is not None:
                node.config = config
                fed, order = frozenset(self._fed[index]), self._order(index)
                config[PLACE] = Place(
                    self._level, self._type, order, entry.version, fed, relays.get(index, {})
                )
                if kind.starts(config):
                    config["starts"] = True
                node.usage = self._uses(index, kind, config)
                subject = entry.text("name") if entry.type == BUNDLE else kind.subject(config)
            node.source = NodeSource(entry.location, index, _brief(subject), context)
            self._graph.order.append(len(nodes))
            nodes.append(node)
        for entry, node in zip(self.entries, nodes[self.first :], strict=True):
            if node.is_trigger and entry.type not in (BUNDLE, BUNDLE_INPUT):
                for bundle in (nodes[self.first + each] for each in entry.bundles):
                    bundle.config = {**bundle.config, "starts": True}

    def add_flows(self) -> None:
        """Once every type has added its nodes."""
        graph, first = self._graph, self.first
        for (index, place), targets in sorted(self._targets.items()):
            ordered = sorted(targets, key=self._height)
            links = [Link(first + node, self._ports[node][0][port]) for node, port in ordered]
            node = graph.nodes[first + index]
            flow = graph.fan_out(first + index, links)
            node.flows = {**node.flows, self._ports[index][1][place]: flow}

    def _height(self, target: Port) -> tuple[float, ...]:
        entry = self.entries[target.node]
        return entry.y, target.place, entry.x, target.node

    def _order(self, index: int) -> Order:
        """An older bundle is no block: what it holds sorts by its own position."""
        blocks = [each for each in self.entries[index].bundles if self.entries[each].version > 1]
        return tuple((self.entries[i].x, self.entries[i].y, i) for i in (*blocks, index))

    def _find_doors(self) -> None:
        for index, entry in enumerate(self.entries):
            if entry.type in (BUNDLE_INPUT, BUNDLE_OUTPUT) and entry.bundles:
                direction, given = "io"[entry.type == BUNDLE_OUTPUT], entry.json.get("portId")
                port = self.payload.port(given, direction)
                if port and port.node == entry.bundles[-1]:
                    self._doors[direction, port].append(index)
                else:
                    why = f"The port {quote(given)} is not one of this node's bundle"
                    self.payload.drop(why, f"{entry.location}/portId")

    def _ports_of(self, index: int) -> Ports:
        entry, kind = self.entries[index], self.kinds[index]
        if entry.type == BUNDLE:
            inputs, outputs = (
                [self._door_name(side, Port(index, place)) for place in range(count or 0)]
                for side, count in (("i", entry.inputs), ("o", entry.outputs))
            )
            return _fitted(inputs, entry.inputs, "in"), _fitted(outputs, entry.outputs, "out")
        names = (kind.layout(entry) or kind.ports) if kind else _declared(entry)
        return _fitted(names[0], entry.inputs, "in"), _fitted(names[1], entry.outputs, "out")

    def _door_name(self, direction: str, port: Port) -> str:
        doors = self._doors.get((direction, port))
        return self.entries[doors[0]].text("tag") if doors else ""

    def _relays(self) -> dict[int, dict[str, tuple[Hashable, ...]]]:
        relays: dict[int, dict[str, tuple[Hashable, ...]]] = defaultdict(dict)
        for (direction, (bundle, place)), doors in self._doors.items():
            names = self._ports[bundle][direction == "o"]
            if place >= len(names):
                why = f"The bundle has no port {place}"
                self.payload.drop(why, f"{self.entries[doors[0]].location}/portId")
            elif direction == "i":
                inside = tuple(crossing(self.first + door, "out") for door in doors)
                relays[bundle][names[place]] = inside
            else:
                for door in doors:
                    relays[door]["in"] = (crossing(self.first + bundle, names[place]),)
        return relays

    def _follow_wires(self) -> None:
        for source, target, location in self.payload.wires:
            outputs, inputs = self._ports[source.node][1], self._ports[target.node][0]
            if source.place >= len(outputs):
                why = f"A link leaves output {source.place} of node {source.node}"
                self.payload.drop(f"{why}, which has {len(outputs)}", location)
            elif target.place >= len(inputs):
                why = f"A link enters input {target.place} of node {target.node}"
                self.payload.drop(f"{why}, which has {len(inputs)}", location)
            else:
                self._targets[source][target] = None
                self._fed[target.node].add(inputs[target.place])
                self._linked[source.node].add(outputs[source.place])

    def _config(self, index: int) -> dict[str, Any] | None:
        """The node's settings, or None if it cannot run."""
        entry, kind = self.entries[index], self.kinds[index]
        if kind is None:
            return None
        config, warnings = read_settings(index, entry, kind, SettingContext(self._graph, []))
        self.payload.warnings += warnings
        if config is None:
            self.disabled.add(index)
        return config

    def _uses(self, index: int, kind: Kind, config: dict[str, Any]) -> Usage:
        if kind.name == "Keyboard":
            return Usage(keys=codes_of(config))
        if kind.name == "MouseClick":
            hovers = () if self._linked[index].isdisjoint(("over", "out")) else self._members
            return Usage(
                clicks=("/nodes/*",) if config["anywhere"] else self._members, hovers=hovers
            )
        return kind.usage


def _op(entry: Entry, kind: Kind | None) -> str:
    if kind:
        return kind.op
    name = "CustomBehavior" if entry.type == CUSTOM else entry.type.rpartition(".")[2]
    return f"flowlab/{_brief(name) or 'Unknown'}"


def _declared(entry: Entry) -> Ports:
    """The ports that a Custom Behavior names."""
    ports = entry.json.get("ports")
    if entry.type != CUSTOM or not isinstance(ports, dict):
        return (), ()
    inputs, outputs = (
        [str(each.get("name") or "") if isinstance(each, dict) else "" for each in given[:63]]
        if isinstance(given := ports.get(key), list)
        else []
        for key in ("inputs", "outputs")
    )
    return [*inputs, "eval"], outputs


def _fitted(names: Sequence[str], count: int | None, word: str) -> list[str]:
    """As many as the node shows, and all different."""
    count = len(names) if count is None else count
    given = [_brief(names[i]) if i < len(names) else "" for i in range(count)]
    usage = Counter(given)
    is_clear = [bool(name) and usage[name] == 1 and "#" not in name for name in given]
    return [name if is_clear[i] else f"{name or word} #{i + 1}" for i, name in enumerate(given)]


def _brief(text: str) -> str:
    line = " ".join(text[: 4 * LONGEST_SUBJECT].split())
    return line if len(line) <= LONGEST_SUBJECT else f"{line[: LONGEST_SUBJECT - 1]}…"

"""Turns one type's payload into nodes of the level's graph."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from ...diagnostics import quote
from ...graph import Graph, Link, Node, NodeSource, Sockets, Usage
from ...runtime.operation import SettingContext, title_of
from ...values import Value
from .behaviour_context import OUTPUTS, PLACEMENT, NodePlacement
from .behaviour_definition import BehaviourDefinition, Config, Ports, definition_of
from .behaviours.bundles import boundary_port_key
from .behaviours.triggers import codes_of
from .game import Order
from .level import Level
from .pass_through import PASS_THROUGH, PASSES
from .payload import BUNDLE, BUNDLE_INPUT, BUNDLE_OUTPUT, CUSTOM, Payload, PayloadNode, Port
from .settings import read_settings

LONGEST_SUBJECT = 60


class NodeReader:
    """Adds the nodes and the flows of one object type's payload to the graph."""

    def __init__(self, graph: Graph, level: Level, type_: int, payload: Payload) -> None:
        self._graph, self._level, self._type = graph, level, type_
        self.payload, self.saved_nodes, self.first = payload, payload.saved_nodes, len(graph.nodes)
        self.definitions = list(map(definition_of, self.saved_nodes))
        self.disabled: set[int] = set()
        """The nodes of an inferred type whose settings cannot be read."""
        self._members = tuple(f"/nodes/{node}" for node in level.members[type_])
        self._port_nodes: dict[tuple[str, Port], list[int]] = defaultdict(list)
        """The Bundle Input or Output nodes behind a bundle's port, by direction and port."""
        self._find_port_nodes()
        self._ports = list(map(self._ports_of, range(len(self.saved_nodes))))
        self._targets: dict[Port, dict[Port, None]] = defaultdict(dict)
        self._linked_inputs: dict[int, set[str]] = defaultdict(set)
        self._linked_outputs: dict[int, set[str]] = defaultdict(set)
        self._follow_links()

    def add_nodes(self, context: str) -> None:
        """Add a node for each behaviour. `context` is the label that says whose they are."""
        relays, nodes = self._relays(), self._graph.nodes
        for index, (saved, definition) in enumerate(
            zip(self.saved_nodes, self.definitions, strict=True)
        ):
            inputs, outputs = self._ports[index]
            config = self._config(index)
            passes = PASSES.get(definition.name) if definition and config is None else None
            runs = config is not None or bool(passes)
            sockets = Sockets({}, OUTPUTS if runs else {}, tuple(inputs), tuple(outputs))
            node = Node(_op(saved, definition), sockets, {}, {}, {}, len(nodes), runs)
            subject = "opaque" if saved.type == CUSTOM else "unsupported"
            if index in self.disabled:
                subject = "unknown settings"
            if runs:
                linked_inputs, order = frozenset(self._linked_inputs[index]), self._order(index)
                own = order, saved.version, linked_inputs, relays.get(index, {})
                node.config = {PLACEMENT: NodePlacement(self._level, self._type, *own)}
            if passes:
                subject = f"{title_of(node.op)}: {subject}"
                node.op, node.config = PASS_THROUGH.name, {**node.config, "passes": passes}
            if definition and config is not None:
                node.config = config = {**config, **node.config}
                if definition.starts(config):
                    config["starts"] = True
                node.usage = self._usage(index, definition, config)
                subject = saved.text("name") if saved.type == BUNDLE else definition.subject(config)
            node.source = NodeSource(saved.location, index, _brief(subject), context)
            self._graph.order.append(len(nodes))
            nodes.append(node)
        for saved, node in zip(self.saved_nodes, nodes[self.first :], strict=True):
            if node.is_trigger and saved.type not in (BUNDLE, BUNDLE_INPUT):
                for bundle in (nodes[self.first + each] for each in saved.bundles):
                    bundle.config = {**bundle.config, "starts": True}

    def add_flows(self) -> None:
        """Link the nodes. Call this once every object type has added its nodes."""
        graph, first = self._graph, self.first
        for (index, number), targets in sorted(self._targets.items()):
            ordered = sorted(targets, key=self._link_order)
            links = [Link(first + node, self._ports[node][0][port]) for node, port in ordered]
            node = graph.nodes[first + index]
            flow = graph.fan_out(first + index, links)
            node.flows = {**node.flows, self._ports[index][1][number]: flow}

    def _link_order(self, target: Port) -> tuple[float, ...]:
        """Return the sort key that runs an output's targets from top to bottom."""
        saved = self.saved_nodes[target.node]
        return saved.y, target.number, saved.x, target.node

    def _order(self, index: int) -> Order:
        """Return a node's sort key. The nodes in an older bundle sort by their own position."""
        blocks = [
            each for each in self.saved_nodes[index].bundles if self.saved_nodes[each].version > 1
        ]
        return tuple((self.saved_nodes[i].x, self.saved_nodes[i].y, i) for i in (*blocks, index))

    def _find_port_nodes(self) -> None:
        for index, saved in enumerate(self.saved_nodes):
            if saved.type in (BUNDLE_INPUT, BUNDLE_OUTPUT) and saved.bundles:
                direction, given = "io"[saved.type == BUNDLE_OUTPUT], saved.json.get("portId")
                port = self.payload.port(given, direction)
                if port and port.node == saved.bundles[-1]:
                    self._port_nodes[direction, port].append(index)
                else:
                    why = f"The port {quote(given)} is not one of this node's bundle"
                    self.payload.drop(why, f"{saved.location}/portId")

    def _ports_of(self, index: int) -> Ports:
        saved, definition = self.saved_nodes[index], self.definitions[index]
        if saved.type == BUNDLE:
            inputs, outputs = (
                [self._port_name(side, Port(index, number)) for number in range(count or 0)]
                for side, count in (("i", saved.inputs), ("o", saved.outputs))
            )
            names: Ports = inputs, outputs
        elif definition:
            names = definition.layout(saved) or definition.ports
        else:
            names = _declared_ports(saved)
        return (
            _unique_names(names[0], saved.inputs, "in"),
            _unique_names(names[1], saved.outputs, "out"),
        )

    def _port_name(self, direction: str, port: Port) -> str:
        port_nodes = self._port_nodes.get((direction, port))
        return self.saved_nodes[port_nodes[0]].text("tag") if port_nodes else ""

    def _relays(self) -> dict[int, dict[str, tuple[Hashable, ...]]]:
        """Return, by node and input, the input ports across a bundle's boundary."""
        relays: dict[int, dict[str, tuple[Hashable, ...]]] = defaultdict(dict)
        for (direction, (bundle, number)), port_nodes in self._port_nodes.items():
            names = self._ports[bundle][direction == "o"]
            if number >= len(names):
                why = f"The bundle has no port {number}"
                self.payload.drop(why, f"{self.saved_nodes[port_nodes[0]].location}/portId")
            elif direction == "i":
                inside = tuple(
                    boundary_port_key(self.first + port_node, "out") for port_node in port_nodes
                )
                relays[bundle][names[number]] = inside
            else:
                for port_node in port_nodes:
                    relays[port_node]["in"] = (
                        boundary_port_key(self.first + bundle, names[number]),
                    )
        return relays

    def _follow_links(self) -> None:
        for source, target, location in self.payload.links:
            outputs, inputs = self._ports[source.node][1], self._ports[target.node][0]
            if source.number >= len(outputs):
                why = f"A link leaves output {source.number} of node {source.node}"
                self.payload.drop(f"{why}, which has {len(outputs)}", location)
            elif target.number >= len(inputs):
                why = f"A link enters input {target.number} of node {target.node}"
                self.payload.drop(f"{why}, which has {len(inputs)}", location)
            else:
                self._targets[source][target] = None
                self._linked_inputs[target.node].add(inputs[target.number])
                self._linked_outputs[source.node].add(outputs[source.number])

    def _config(self, index: int) -> dict[str, Value] | None:
        """Return a node's settings, or None if it cannot run."""
        saved, definition = self.saved_nodes[index], self.definitions[index]
        if definition is None:
            return None
        config, warnings = read_settings(index, saved, definition, SettingContext(self._graph, []))
        self.payload.warnings += warnings
        if config is None:
            self.disabled.add(index)
        return config

    def _usage(self, index: int, definition: BehaviourDefinition, config: Config) -> Usage:
        if definition.name == "Keyboard":
            return Usage(keys=codes_of(config))
        if definition.name == "MouseClick":
            hovers = (
                () if self._linked_outputs[index].isdisjoint(("over", "out")) else self._members
            )
            clicks = ("/nodes/*",) if config["anywhere"] else self._members
            return Usage(clicks=clicks, hovers=hovers, right_clicks=config["rightClick"])
        return definition.usage


def _op(saved: PayloadNode, definition: BehaviourDefinition | None) -> str:
    if definition:
        return definition.op
    name = "CustomBehavior" if saved.type == CUSTOM else saved.type.rpartition(".")[2]
    return f"flowlab/{_brief(name) or 'Unknown'}"


def _declared_ports(saved: PayloadNode) -> Ports:
    """Return the ports that a Custom Behavior names."""
    ports = saved.json.get("ports")
    if saved.type != CUSTOM or not isinstance(ports, dict):
        return (), ()
    inputs, outputs = (
        [str(each.get("name") or "") if isinstance(each, dict) else "" for each in given[:63]]
        if isinstance(given := ports.get(key), list)
        else []
        for key in ("inputs", "outputs")
    )
    return [*inputs, "eval"], outputs


def _unique_names(names: Sequence[str], count: int | None, word: str) -> list[str]:
    """Return `count` different port names, numbering those that are missing or repeated."""
    count = len(names) if count is None else count
    given = [_brief(names[i]) if i < len(names) else "" for i in range(count)]
    usage = Counter(given)
    is_clear = [bool(name) and usage[name] == 1 and "#" not in name for name in given]
    return [name if is_clear[i] else f"{name or word} #{i + 1}" for i, name in enumerate(given)]


def _brief(text: str) -> str:
    line = " ".join(text[: 4 * LONGEST_SUBJECT].split())
    return line if len(line) <= LONGEST_SUBJECT else f"{line[: LONGEST_SUBJECT - 1]}…"

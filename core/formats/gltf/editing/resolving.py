"""Makes the best that it can of one node's JSON, and says what is wrong with it."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ....diagnostics import quote
from ....graph import Constant, Graph, Link, Node, Sockets
from ....runtime.operation import NodeError, Operation, SettingContext, SocketContext
from ....values import DEFAULTS, FLOAT, default
from ..document import Json
from ..graph_header import GraphHeader


class Resolved(NamedTuple):
    node: Node
    fault: str
    """Empty if there is none."""
    misfits: dict[str, str]
    """The inputs that lack a constant of the type that they take, with that type."""


class _Types(dict[str, str]):
    """Gives an input that has no type yet some type."""

    def __init__(self, known: Mapping[str, str], other: str) -> None:
        super().__init__(known)
        self._other = other

    def __contains__(self, _name: object) -> bool:
        return True

    def __missing__(self, _name: str) -> str:
        return self._other


def resolve(source: Json, origin: int, graph: Graph, tables: GraphHeader) -> Resolved:
    declaration = tables.declarations[int(source["declaration"])]
    assert declaration
    flows = {name: _link(each, "in") for name, each in source.get("flows", {}).items()}
    inputs: dict[str, Constant | Link] = {}
    linked, constant, faults = {}, {}, {}
    for name, each in source.get("values", {}).items():
        if "node" not in each:
            constant[name], value = tables.literal(each, "")
            inputs[name] = Constant(value)
            continue
        inputs[name] = link = _link(each, "value")
        if type_ := graph.nodes[link.node].sockets.outputs.get(link.socket):
            linked[name] = type_
        else:
            faults[name] = f"Node {link.node} has no output {quote(link.socket)} any more."
    # Older writers declared a string input for logging, and linked any value to it.
    declared = {
        name: type_ if type_ in DEFAULTS else (constant | linked).get(name, type_)
        for name, type_ in declaration.declared.inputs.items()
    }
    idle = declaration.declared._replace(inputs=declared, flow_outputs=tuple(flows))
    op = declaration.op or Operation(declaration.name, "", idle)
    given = {name: each.get("value", []) for name, each in source.get("configuration", {}).items()}
    try:
        config, _ = op.configure(given, SettingContext(graph, tables.types))
        sockets = _best(op, SocketContext(graph, config, {}, tuple(flows)), linked, constant)
    except NodeError as why:
        bare = Sockets({}, {}, ("in",), tuple(flows)) if op.link_flows else Sockets()
        return Resolved(Node(op.name, bare, {}, {}, flows, origin), f"It {why.message}.", {})
    misfits = {}
    for name, wanted in sockets.inputs.items():
        found = linked.get(name) or constant.get(name)
        if found != wanted:
            said = f"takes {wanted}, not {found}" if found else "has no value"
            faults.setdefault(name, f"The input {quote(name)} {said}.")
            if not isinstance(inputs.get(name), Link):
                misfits[name], inputs[name] = wanted, Constant(default(wanted))
    used = {name: inputs[name] for name in sockets.inputs}
    connected = {name: flows[name] for name in sockets.flow_outputs if name in flows}
    node = Node(op.name, sockets, config, used, connected, origin, declaration.op is not None)
    node.usage = op.usage_of(node)
    return Resolved(node, next((faults[name] for name in used if name in faults), ""), misfits)


def shapes(
    op: Operation, context: SocketContext, known: Mapping[str, str] = {}
) -> Iterator[Sockets]:
    """The sockets that a node could have. Any type that is free comes from `known` first."""
    if isinstance(op.sockets, Sockets):
        yield op.sockets
    elif op.overloads:
        yield from op.overloads
    else:
        yield op.sockets(context._replace(input_types=_Types(known, FLOAT)))
        for each in DEFAULTS:
            yield op.sockets(context._replace(input_types=_Types({}, each)))


def _best(
    op: Operation, context: SocketContext, linked: Mapping[str, str], constant: Mapping[str, str]
) -> Sockets:
    """What is linked decides, and then what changes the fewest constants."""
    best: tuple[tuple[int, int], Sockets] | None = None
    for sockets in shapes(op, context, {**constant, **linked}):
        wanted = sockets.inputs.items()
        wrong, changed = (
            sum(given.get(name, type_) != type_ for name, type_ in wanted)
            for given in (linked, constant)
        )
        if not wrong + changed:
            return sockets
        if best is None or (wrong, changed) < best[0]:
            best = (wrong, changed), sockets
    assert best
    return best[1]


def _link(each: dict[str, Any], socket: str) -> Link:
    return Link(int(each["node"]), each.get("socket", socket))

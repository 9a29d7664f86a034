"""Makes the best that it can of the JSON of a node that may be faulty."""

from collections.abc import Iterator, Mapping

from ...formats.gltf.document import Json
from ...formats.gltf.graph_header import GraphHeader
from ...graph import Constant, Graph, Link, Node, Sockets
from ...runtime.operation import NodeError, Operation, SettingContext, SocketContext
from ...values import DEFAULTS, FLOAT, default


class _AssumedTypes(dict[str, str]):
    """Gives an input that has no type yet some type."""

    def __init__(self, known: Mapping[str, str], other: str) -> None:
        super().__init__(known)
        self._other = other

    def __contains__(self, _name: object) -> bool:
        return True

    def __missing__(self, _name: str) -> str:
        return self._other


def lenient_node(source: Json, index: int, graph: Graph, header: GraphHeader) -> Node:
    """Return a node with all its links. A constant that is missing or unfit becomes the default."""
    declaration = header.declarations[int(source["declaration"])]
    assert declaration, "a graph with a faulty declaration is not mendable"
    flows = {name: _link(each, "in") for name, each in source.get("flows", {}).items()}
    inputs: dict[str, Constant | Link] = {}
    linked, constant = {}, {}
    for name, each in source.get("values", {}).items():
        if "node" in each:
            inputs[name] = link = _link(each, "value")
            if type_ := graph.nodes[link.node].sockets.outputs.get(link.socket):
                linked[name] = type_
        else:
            constant[name], value = header.literal(each, "")
            inputs[name] = Constant(value)
    # Older writers declared a string input for logging, and linked any value to it.
    declared = {
        name: type_ if type_ in DEFAULTS else (constant | linked).get(name, type_)
        for name, type_ in declaration.declared.inputs.items()
    }
    idle = declaration.declared._replace(inputs=declared, flow_outputs=tuple(flows))
    op = declaration.op or Operation(declaration.name, "", idle)
    given = {name: each.get("value", []) for name, each in source.get("configuration", {}).items()}
    try:
        config, _ = op.configure(given, SettingContext(graph, header.types))
        sockets = _best(op, SocketContext(graph, config, {}, tuple(flows)), linked, constant)
    except NodeError:
        bare = Sockets({}, {}, ("in",), tuple(flows)) if op.link_flows else Sockets()
        return Node(op.name, bare, {}, {}, flows, index)
    used = {
        name: inputs[name]
        if isinstance(inputs.get(name), Link) or constant.get(name) == wanted
        else Constant(default(wanted))
        for name, wanted in sockets.inputs.items()
    }
    connected = {name: flows[name] for name in sockets.flow_outputs if name in flows}
    node = Node(op.name, sockets, config, used, connected, index, declaration.op is not None)
    node.usage = op.usage_of(node)
    return node


def _shapes(op: Operation, context: SocketContext, known: Mapping[str, str]) -> Iterator[Sockets]:
    """Yield the sockets that a node could have. Any type that is free comes from `known` first."""
    if isinstance(op.sockets, Sockets):
        yield op.sockets
    elif op.overloads:
        yield from op.overloads
    else:
        yield op.sockets(context._replace(input_types=_AssumedTypes(known, FLOAT)))
        for each in DEFAULTS:
            yield op.sockets(context._replace(input_types=_AssumedTypes({}, each)))


def _best(
    op: Operation, context: SocketContext, linked: Mapping[str, str], constant: Mapping[str, str]
) -> Sockets:
    """Return the sockets that fit the most links, and then change the fewest constants."""

    def misfits(sockets: Sockets) -> list[int]:
        wanted = sockets.inputs.items()
        return [sum(given.get(n, t) != t for n, t in wanted) for given in (linked, constant)]

    return min(_shapes(op, context, {**constant, **linked}), key=misfits)


def _link(each: Json, socket: str) -> Link:
    return Link(int(each["node"]), each.get("socket", socket))

"""Makes a tree node of each node of a graph, and a tree link of each of its links."""

from collections.abc import Mapping, Sequence

from ... import gc_pause
from ...graph import Link, Node
from ...runtime.operation import operation_of
from ...view.names import Names
from ..definition import NodeShape
from ..library import kind_of
from ..model import FLOW, EventDeclaration, Target, Tree, TreeLink, TreeNode
from ..standard import REFERENCE, StandardNode, TargetOf, header_from_json, node_from_json
from ..standard_words import operation_title
from .layout import Places, placed_nodes
from .sources import GraphSource
from .splitting import Splitter
from .wiring import WiredNode, Wiring

TOP_ID = -1


@gc_pause.paused()
def tree_from_graph(
    source: GraphSource,
    name: str,
    names: Names,
    target_of: TargetOf = lambda _: None,
    pages: Sequence[Places] = (),
) -> Tree:
    """Return a graph as a tree, in groups if it is large. A node's name is its index.

    `names` labels the groups, and the nodes of `pages` keep their places. Which nodes go into
    which group depends on neither `names` nor `target_of`.
    """
    graph = source.graph
    header = header_from_json(source.json, graph, target_of)
    events = {each.name: each for each in header.events}
    made = {
        index: node_from_json(source.json, graph, index, header, target_of)
        for index, node in enumerate(graph.nodes)
        if node.op
    }
    nodes, links = dict[str, WiredNode](), list[TreeLink]()
    for index, each in made.items():
        node = graph.nodes[index]
        plain = TreeNode(str(index), each.kind, each.settings, each.inputs, origin=index)
        wired = _wired(plain, operation_title(node.op), events, _is_pure_leaf(node))
        nodes[plain.name] = wired._replace(subject=names.subject(index))
    for index, each in made.items():
        links += _links(index, graph.nodes[index], made)
        for key, target in each.references.items():
            reference = _reference(target, each.inputs[key])
            nodes.setdefault(reference.node.name, reference)
            output = reference.sockets.outputs[0].key
            links.append(TreeLink(reference.node.name, output, str(index), key))
    top = Splitter(pages).split(Wiring(nodes, [each for each in links if _fits(each, nodes)]))
    return Tree(
        TOP_ID,
        name,
        placed_nodes(top, pages),
        top.links,
        variables=[v for i, v in enumerate(header.variables) if i not in source.deleted_variables],
        events=[e for i, e in enumerate(header.events) if i not in source.deleted_events],
        extras=header.extras,
    )


def _wired(
    node: TreeNode, title: str, events: Mapping[str, EventDeclaration], can_be_copied: bool
) -> WiredNode:
    kind = kind_of(node.kind)
    assert kind, "each registered operation has a kind, and the others have UNKNOWN"
    own = kind.definition.settings
    settings = {key: node.settings.get(key, each.default) for key, each in own.items()}
    sockets = kind.definition.sockets(NodeShape(settings, events.get(str(settings.get("event")))))
    rows = sum(not each.is_advanced for each in own.values())
    notes = int(str(settings.get("pointer")).startswith("/"))  # A whole pointer, in words.
    return WiredNode(node, sockets, title, "", rows, notes, can_be_copied)


def _reference(target: Target, pointer: str) -> WiredNode:
    node = TreeNode(f"Reference {pointer}"[:60], REFERENCE, {"target": target})
    return _wired(node, target.name, {}, can_be_copied=True)


def _is_pure_leaf(node: Node) -> bool:
    op = operation_of(node)
    return bool(op.link_values) and not (op.is_random or op.is_custom or node.links)


def _links(index: int, node: Node, made: Mapping[int, StandardNode]) -> list[TreeLink]:
    """Return the links that a graph keeps at a node: from its output flows, and to its inputs."""
    name = str(index)
    links = [TreeLink(name, flow, str(to), socket) for flow, (to, socket) in node.flows.items()]
    for id_, given in node.inputs.items():
        if isinstance(given, Link) and given.node in made:
            key = made[given.node].output_keys.get(given.socket, given.socket)
            links.append(TreeLink(str(given.node), key, name, made[index].input_keys[id_]))
    return links


def _fits(link: TreeLink, nodes: Mapping[str, WiredNode]) -> bool:
    """Whether both sockets exist. A flow may lead to an input that its target does not have."""
    source, target = nodes.get(link.from_node), nodes.get(link.to_node)
    if source is None or target is None:
        return False
    given = [each.type == FLOW for each in source.sockets.outputs if each.key == link.from_socket]
    taken = [each.type == FLOW for each in target.sockets.inputs if each.key == link.to_socket]
    return bool(given) and given == taken

"""Works out where sockets are drawn, which Blender does not tell, and lines up flows by that."""

from collections.abc import Sequence
from itertools import takewhile

from bpy.types import Node, NodeInputs, NodeOutputs

from ...core.authoring.model import FLOW
from ..nodes.field_drawing import row_count
from ..nodes.links import REROUTE, connections
from ..nodes.node_data import OperationNode
from ..nodes.reading import location_of
from ..nodes.sockets import BehaviourSocket, HasOptions, shown_sockets
from ..nodes.tree_data import TreeData

FIRST_SOCKET, SOCKET_STEP, ROW, BUTTON_STEP, BUTTON_MARGIN = 35, 22, 20, 25, 7
GAP = 50
"""Between a node and the next."""
LEVEL_WITHIN = 60
"""A new node whose flow is this near to level is made level."""
NEIGHBOURHOOD = 300
"""How far after another a node may stand, and still continue its row."""


def _height(socket: BehaviourSocket) -> int:
    rows = 1 if socket.is_output or socket.is_linked else row_count(socket)
    return SOCKET_STEP + ROW * (rows - 1)


def _settings_height(node: Node) -> int:
    """Return the height of the settings, with any blank rows above them."""
    if not isinstance(node, HasOptions) or not node.show_options:
        return 0
    count = len(node.shown_settings()) if isinstance(node, OperationNode) else 1
    return (count + node.blank_rows()) * (SOCKET_STEP if node.options_socket() else BUTTON_STEP)


def _gap(node: Node) -> int:
    """Return how far below its outputs a node's inputs begin, without its settings."""
    if not isinstance(node, HasOptions) or not node.show_options:
        return 0
    return -SOCKET_STEP * len(shown_sockets(node.outputs)) if node.is_level() else BUTTON_MARGIN


def _rows(node: Node) -> list[BehaviourSocket]:
    return shown_sockets(node.outputs) + shown_sockets(node.inputs)


def depth_of(socket: BehaviourSocket) -> float:
    """Return how far below its node's top a socket is."""
    node = socket.node
    assert node is not None
    if node.hide:
        return ROW / 2
    above = [*takewhile(lambda each: each != socket, _rows(node))]
    depth = FIRST_SOCKET + sum(map(_height, above))
    if socket.is_output:
        return depth
    drawer = node.options_socket() if isinstance(node, HasOptions) else None
    is_below_settings = drawer is None or drawer in above
    return depth + _gap(node) + (_settings_height(node) if is_below_settings else 0)


def height_of(node: Node) -> float:
    """Return the height that a node has when it shows no fault."""
    return FIRST_SOCKET + sum(map(_height, _rows(node))) + _gap(node) + _settings_height(node)


def place_of(socket: BehaviourSocket) -> tuple[float, float]:
    """Return where a socket is in its tree."""
    assert socket.node is not None
    x, y = location_of(socket.node)
    if socket.node.bl_idname == REROUTE:
        return x, y
    return x + (socket.node.width if socket.is_output else 0), y - depth_of(socket)


def move_socket_to(socket: BehaviourSocket, place: tuple[float, float]) -> None:
    """Move a node so that one of its sockets is at a place."""
    assert socket.node is not None
    x, y = place_of(socket)
    socket.node.location.x += place[0] - x
    socket.node.location.y += place[1] - y


def level_with_neighbour(tree: TreeData, node: Node) -> None:
    """Move a node into line with the flow that it is linked to or stands after, if it nearly is."""
    if (entry := next(iter(_flows(node.inputs)), None)) is None:
        return
    x, y = place_of(entry)
    linked = [each.from_socket for each in connections(tree) if each.to_socket == entry]
    outputs = linked or [each for other in tree.nodes for each in _flows(other.outputs)[:1]]
    near = [(a, b) for a, b in map(place_of, outputs) if a < x and abs(b - y) < LEVEL_WITHIN]
    if near and (linked or x - max(near)[0] < NEIGHBOURHOOD):
        move_socket_to(entry, (x, max(near)[1]))


def _flows(side: NodeInputs | NodeOutputs) -> list[BehaviourSocket]:
    return [each for each in shown_sockets(side) if each.value_type == FLOW]


def straighten(tree: TreeData, nodes: Sequence[Node]) -> None:
    """Move some nodes up or down, so that the first flow out of each node is level."""
    flows = [each for each in connections(tree) if each.from_socket.value_type == FLOW]
    flows.sort(key=lambda each: (place_of(each.from_socket)[0], depth_of(each.from_socket)))
    starts: set[Node] = set()
    moved: set[Node] = set()
    for start, output, end, input_ in flows:
        x, is_first = place_of(input_)[0], start not in starts
        starts.add(start)
        if is_first and end in nodes and end not in moved and x > place_of(output)[0]:
            moved.add(end)
            move_socket_to(input_, (x, place_of(output)[1]))

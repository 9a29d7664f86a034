"""Works out where sockets are drawn, which Blender does not tell, and lines up flows by that."""

from collections.abc import Sequence

from bpy.types import Node

from ...core.authoring.model import FLOW
from ..nodes.field_drawing import row_count
from ..nodes.links import REROUTE, connections
from ..nodes.node_data import OperationNode
from ..nodes.reading import location_of
from ..nodes.sockets import BehaviourSocket, HasOptions, own_sockets
from ..nodes.tree_data import TreeData

FIRST_SOCKET, SOCKET_STEP, ROW, BUTTON_STEP, BUTTON_MARGIN = 35, 22, 20, 25, 7
GAP = 50
"""Between a node and the next."""


def _is_shown(socket: BehaviourSocket) -> bool:
    return socket.is_linked or not socket.hide


def _height(socket: BehaviourSocket) -> int:
    rows = 1 if socket.is_output or socket.is_linked else row_count(socket)
    return SOCKET_STEP + ROW * (rows - 1)


def _settings_height(node: Node) -> int:
    if not isinstance(node, HasOptions) or not node.show_options:
        return 0
    count = len(node.shown_settings()) if isinstance(node, OperationNode) else 1
    return count * (SOCKET_STEP if node.options_socket() else BUTTON_STEP)


def _margin(node: Node) -> int:
    return BUTTON_MARGIN if isinstance(node, HasOptions) and node.show_options else 0


def depth_of(socket: BehaviourSocket) -> float:
    """Return how far below its node's top a socket is."""
    node = socket.node
    assert node is not None
    if node.hide:
        return ROW / 2
    order = own_sockets(node.outputs) + own_sockets(node.inputs)
    above = order[: order.index(socket)]
    depth = FIRST_SOCKET + sum(map(_height, filter(_is_shown, above)))
    if socket.is_output:
        return depth
    drawer = node.options_socket() if isinstance(node, HasOptions) else None
    is_below_settings = drawer is None or drawer in above
    return depth + _margin(node) + (_settings_height(node) if is_below_settings else 0)


def height_of(node: Node) -> float:
    """Return the height that a node has when it shows no fault."""
    shown = filter(_is_shown, own_sockets(node.outputs) + own_sockets(node.inputs))
    return FIRST_SOCKET + sum(map(_height, shown)) + _margin(node) + _settings_height(node)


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

"""The inputs that a user or a host page can give to a graph."""

from collections.abc import Iterator
from itertools import islice
from math import atan2, cos, hypot, sin
from typing import NamedTuple

from ..graph import Constant, Graph, Link
from ..runtime.base_player import BasePlayer
from ..runtime.inputs import LEFT, MOUSE_KINDS, RIGHT, CheckedInput
from ..runtime.keys import CODE
from ..scene.camera import Camera
from ..scene.model import HOVERABLE, SELECTABLE
from ..scene_usage import ANY, changed_slots, handled_nodes, named_slots, pickable, used
from ..values import BOOL, FLOAT, FLOAT4, INT, WIDTHS, Value, Vector, has_nan

FRAMES_AFTER_INPUT = 2
"""An input's own frame, and the next one, in which the events that it has sent arrive."""
MOST_TARGETS, TARGETS_A_HANDLER, VALUES_AN_EVENT = 4000, 4, 12
CAMERA_POSITIONS = (
    (4.0, 1.5, 3.0),
    (-4.0, 1.0, -3.0),
    (0.3, 0.2, 0.4),
    (-30.0, 20.0, 40.0),
    (1.0, -3.0, -2.0),
)
"""Around the origin, near and far. None is on an axis, where a cross product would vanish."""
MOST_APPROACHED = 8


class SearchAction(NamedTuple):
    """An input, or None for only waiting, and the number of frames to play after it."""

    given: CheckedInput | None
    frames: int = FRAMES_AFTER_INPUT


Actions = tuple[SearchAction, ...]


def actions_for(player: BasePlayer, *, own_events: bool = False) -> list[SearchAction]:
    """Return the inputs that a graph has a use for. Call it before the player has run.

    With `own_events`, these include the events that the graph sends to itself.
    """
    given = [*_picks(player), *_keys(player), *_events(player, own_events), *_cameras(player)]
    if player.wants("wheel", None):
        given += map(player.inputs.wheel, (1, -1))
    if "motion" in player.machine.hooks:
        given.append(player.inputs.motion((8, -8)))
    return [SearchAction(each) for each in given]


def _picks(player: BasePlayer) -> Iterator[CheckedInput]:
    scene, slots, inputs = player.scene, player.state.slots, player.inputs
    has_right = any(node.usage.right_clicks for node in player.graph.nodes)
    has_hovers = False
    for node in _targets(player):
        point = scene.matrices.world(node, slots)[12:15]
        if player.reacts_to_hover(node):
            has_hovers = True
            yield inputs.hover(node, 0)
        for kind in ("move", "press", "release"):
            if player.wants(kind, node):
                for button in (LEFT, RIGHT) if has_right and kind != "move" else (LEFT,):
                    yield inputs.mouse(kind, node, point, 0, button)
        if player.reacts_to_select(node):
            yield inputs.select(node, point, slots[scene.camera], 0)
    if has_hovers:
        yield inputs.hover(None, 0)
    for kind in MOUSE_KINDS:
        if player.wants(kind, None):
            yield inputs.mouse(kind, None, (0.0, 0.0, 0.0), 0, LEFT)


def _targets(player: BasePlayer) -> list[int]:
    """Return the meshes to pick: a few under each handler, or all if it asks which was picked."""
    scene, graph = player.scene, player.graph
    handled = {*handled_nodes(graph, scene, "clicks"), *handled_nodes(graph, scene, "hovers")}
    if not handled:
        return []
    changing = changed_slots(graph, scene)
    meshes = pickable(scene, SELECTABLE, changing) | pickable(scene, HOVERABLE, changing)
    asking = {
        graph.nodes[link.node].usage.attached_to
        for node in graph.nodes
        for link in node.links
        if link.socket in ("selectedNode", "hoveredNode")
    }
    groups = []
    for node in sorted(handled)[:MOST_TARGETS]:
        below = [each for each in scene.subtree(node) if each in meshes] or [node]
        stride = 1 if node in asking else -(-len(below) // TARGETS_A_HANDLER)
        groups.append(below[::stride][:MOST_TARGETS])
    ranks = range(max(map(len, groups)))
    interleaved = (group[rank] for rank in ranks for group in groups if rank < len(group))
    return list(dict.fromkeys(interleaved))[:MOST_TARGETS]


def _keys(player: BasePlayer) -> Iterator[CheckedInput]:
    codes = dict.fromkeys("Space" if code == ANY else code for code in used(player.graph, "keys"))
    for code in islice(filter(CODE.fullmatch, codes), MOST_TARGETS):
        for is_down in (True, False):
            yield player.inputs.key(code, is_down, None, False, ())


def _events(player: BasePlayer, own_events: bool) -> Iterator[CheckedInput]:
    graph = player.graph
    receivers: dict[int, list[int]] = {}
    for index, node in enumerate(graph.nodes):
        if "event" in node.config and node.is_handler:
            receivers.setdefault(node.config["event"], []).append(index)
    sent = set() if own_events or not receivers else _sent_by_itself(graph)
    compared = _compared_constants(graph) if receivers else {}
    for index in sorted(receivers)[:MOST_TARGETS]:
        event = graph.events[index]
        if event.id is None or index in sent:
            continue
        usual = {k: _plausible(v.type) for k, v in event.values.items() if has_nan(v.initial)}
        yield player.inputs.send(index, usual)
        others = dict.fromkeys(
            (name, value)
            for name, declared in event.values.items()
            for node in receivers[index]
            for value in (
                [not declared.initial]
                if declared.type == BOOL
                else compared.get(Link(node, name), ())
            )
        )
        for name, value in islice(others, VALUES_AN_EVENT):
            yield player.inputs.send(index, {**usual, name: value})


def _sent_by_itself(graph: Graph) -> set[int]:
    """Return the events that a graph may send without the host page having sent them first."""
    handlers = [
        (i, node.config.get("event")) for i, node in enumerate(graph.nodes) if node.is_trigger
    ]
    senders = {
        index: node.config["event"]
        for index, node in enumerate(graph.nodes)
        if "event" in node.config and not node.is_handler
    }
    # The rest may only send each other, in a circle that the host page has to begin.
    sendable, sent, seen = set(senders.values()), set[int](), set[int]()
    while begun := [i for i, e in handlers if i not in seen and (e in sent or e not in sendable)]:
        seen |= graph.with_flows(begun)
        sent |= {event for index, event in senders.items() if index in seen}
    return sent


def _compared_constants(graph: Graph) -> dict[Link, list[Value]]:
    """Return, for each output that a node compares, the numbers on which the result turns."""
    found: dict[Link, list[Value]] = {}
    for node in graph.nodes:
        is_test = list(node.sockets.outputs.values()) == [BOOL]
        for name, link in node.inputs.items():
            type_ = node.sockets.inputs.get(name)
            if not isinstance(link, Link) or type_ not in (INT, FLOAT):
                continue
            if not graph.format.has_static_types:
                continue
            values = found.setdefault(link, [])
            if name == "selection":
                values += node.config.get("cases", ())
            for other in node.inputs.values() if is_test else ():
                if isinstance(other, Constant) and abs(other.value) < 2**30:
                    values += (other.value, other.value + 1, other.value - 1)
    return found


def _plausible(type_: str) -> Value:
    """Return a value to send for an event value that would otherwise be NaN."""
    if type_ == FLOAT4:
        return (0.0, 0.0, 0.0, 1.0)
    return (1.0,) * WIDTHS[type_] if WIDTHS.get(type_, 1) > 1 else 1.0


def _cameras(player: BasePlayer) -> Iterator[CheckedInput]:
    """Yield views of the origin, and views from close to the nodes whose place the graph reads."""
    scene, slots = player.scene, player.state.slots
    read = named_slots(player.graph, scene)
    if read.isdisjoint((scene.camera, scene.camera + 1)):
        return
    for position in CAMERA_POSITIONS:
        yield player.inputs.camera(Camera(position, _looking_back(position)))
    placed = (index for index, node in enumerate(scene.nodes) if node.translation in read)
    offset = (0.06, 0.04, 0.08)
    for node in islice(placed, MOST_APPROACHED):
        point = scene.matrices.world(node, slots)[12:15]
        near = tuple(a + b for a, b in zip(point, offset, strict=True))
        yield player.inputs.camera(Camera(near, _looking_back(offset)))


def _looking_back(offset: Vector) -> Vector:
    """Return the rotation of a camera that lies at an offset from what it looks at."""
    x, y, z = offset
    yaw, pitch = atan2(x, z) / 2, -atan2(y, hypot(x, z)) / 2
    parts = (
        cos(yaw) * sin(pitch),
        sin(yaw) * cos(pitch),
        -sin(yaw) * sin(pitch),
        cos(yaw) * cos(pitch),
    )
    return tuple(round(each, 9) for each in parts)  # The last bits differ between C libraries.

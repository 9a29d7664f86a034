"""Nodes that react to where the viewer's camera is."""

from math import pi

from ...formats.gltf.object_model import ACTIVE_CAMERA
from ...maths.quaternion import conjugate, rotate
from ...values import BOOL, FLOAT, FLOAT3, FLOAT4, FLOAT4X4
from ..conversions import rotation_from
from ..definition import Category, Choice, NodeSetting
from ..expansion import Expansion
from ..scene_index import NodeAxes
from ..terms import ONES, ORIGIN, Term, from_euler, literal
from . import axes as convert
from .defining import IN, OUT, SELF, artist_node, socket
from .transforms import LOCATION, TURN, decomposed, to_parent_space

FRONTS = {
    "-Y": ORIGIN,
    "Y": (0.0, 0.0, pi),
    "X": (0.0, 0.0, -pi / 2),
    "-X": (0.0, 0.0, pi / 2),
    "Z": (pi / 2, 0.0, 0.0),
    "-Z": (pi / 2, 0.0, pi),
}
"""By an object's own axis, the Euler angles that turn it to the front view, upright."""


def _camera_location(x: Expansion) -> Term:
    position = x.result(x.pointer_at("get", f"{ACTIVE_CAMERA}/position", FLOAT3))
    return convert.blender_vector(x, position, convert.world_axes(x))


def _world_location(x: Expansion, node: Term) -> Term:
    matrix = x.read(node, "nodes/globalMatrix", FLOAT4X4)
    position = x.math("combine3", *x.results("extract4x4", matrix)[12:15])
    return convert.blender_vector(x, position, convert.world_axes(x))


@artist_node("getCamera", "Get Camera", Category.SCENE, (), [LOCATION], synonyms="viewer, eye")
def get_camera(x: Expansion) -> None:
    """Where in the world the viewer looks from. In Play that is the viewport."""
    x.outputs["location"] = _camera_location(x)


@artist_node(
    "onCameraNear",
    "On Camera Near",
    Category.EVENT,
    [SELF, socket("distance", FLOAT, 5.0)],
    [socket("near"), socket("far")],
    synonyms="proximity, approach, distance, zoom, close, trigger",
)
def on_camera_near(x: Expansion) -> None:
    """Runs Near or Far at the start, and whenever the camera passes a distance from an object."""
    way = x.math("sub", _camera_location(x), _world_location(x, x.placed_object()))
    side = x.select(x.math("le", x.math("length", way), x.input("distance")), 1, 2)
    last = x.state("side", 0)
    is_same = x.add("flow/branch", condition=x.math("eq", side, x.get(last)))
    keep = x.assign(last, side)
    is_near = x.add("flow/branch", condition=x.math("eq", x.get(last), 1))
    x.leave(x.add("event/onTick"), "out", is_same)
    x.leave(is_same, "false", keep)
    x.leave(keep, "out", is_near)
    x.leave(is_near, "true", "near")
    x.leave(is_near, "false", "far")


@artist_node(
    "lookAt",
    "Look At",
    Category.SCENE,
    [IN, SELF, LOCATION, socket("upright", BOOL)],
    [OUT],
    {
        "front": NodeSetting(
            "Front",
            "The object's own axis that is to point there",
            "-Y",
            [Choice(each, each, f"The {each} axis") for each in FRONTS],
        )
    },
    "face, billboard, track to, aim, point at",
)
def look_at(x: Expansion) -> None:
    """Turns an object towards a location in the world. If Upright, it only turns about Z."""
    node = x.placed_object()
    way = x.math("sub", x.input("location"), _world_location(x, node))
    right, back, up = x.results("extract3", way)
    level = x.math("length", x.math("combine2", right, back))
    pitch = x.select(x.input("upright"), 0.0, x.math("neg", x.math("atan2", up, level)))
    yaw = x.math("atan2", right, x.math("neg", back))
    aim = rotation_from(x, x.math("combine3", pitch, 0.0, yaw))
    turn = x.math("quatMul", aim, from_euler(FRONTS[x.settings["front"]]))
    in_world = convert.by_axes(
        x, node, lambda axes: convert.gltf_rotation(x, turn, NodeAxes(before=axes.before))
    )
    local = to_parent_space(x, node, x.math("matCompose", ORIGIN, in_world, ONES))
    front = rotate((0.0, -1.0, 0.0), conjugate(from_euler(FRONTS[x.settings["front"]])))
    own = convert.by_axes(x, node, lambda axes: literal(rotate(front, convert.inner(axes))))
    x.chain([x.pointer("set", node, TURN, FLOAT4, value=_aimed(x, local, own))], "out")


def _aimed(x: Expansion, matrix: Term, axis: Term) -> Term:
    """Return a matrix's rotation, such that one axis points as in the matrix even with shear."""
    turn = decomposed(x, matrix)[1]
    parts = x.results("extract4x4", matrix)
    rows = (x.math("combine3", *parts[row:12:4]) for row in range(3))
    wanted = x.math("normalize", x.math("combine3", *(x.math("dot", row, axis) for row in rows)))
    given = x.math("rotate3D", axis, turn)
    # Where a mirror has reversed the axis, the turn to the opposite direction is the small one.
    cosine = x.math("dot", given, wanted)
    last = x.math("add", cosine, x.select(x.math("lt", cosine, 0.0), -1.0, 1.0))
    rest = x.math("combine4", *x.results("extract3", x.math("cross", given, wanted)), last)
    return x.math("quatMul", x.math("normalize", rest), turn)

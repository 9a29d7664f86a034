"""Nodes that read and change where an object is, in Blender's axes."""

from math import pi

from ...maths.quaternion import conjugate, multiply, rotate
from ...values import BOOL, FLOAT3, FLOAT4, FLOAT4X4
from ..conversions import rotation_from
from ..definition import Category, NodeSetting, NodeShape
from ..expansion import Expansion
from ..model import ANGLE, OBJECT, ROTATION, Socket
from ..scene_index import NO_TURN, NodeAxes, TargetError
from ..terms import AXES, ONES, Term, literal
from . import axes as convert
from .axes import axes_of, between, inner, outer
from .defining import (
    DONE,
    EASING,
    FADE,
    IN,
    OUT,
    SELF,
    artist_node,
    change,
    choice,
    duration,
    socket,
    timing,
)
from .events import tick_seconds
from .following import Following, may_follow

SCENE = Category.SCENE
TRANSLATION, TURN, SIZE = "nodes/translation", "nodes/rotation", "nodes/scale"
LOCATION, ANGLES = socket("location", FLOAT3), socket("rotation", ROTATION)
SCALE = socket("scale", FLOAT3, ONES)
OWN_AXES, PARENT_AXES = "The object's own axes", "The parent's axes, or the world's without one"


@artist_node("self", "Self", SCENE, (), [SELF], synonyms="this, owner, me, self object")
def own_object(x: Expansion) -> None:
    """The object that has this behaviour."""
    x.outputs["object"] = x.own_object()


@artist_node("object", "Object", SCENE, [SELF], [SELF], synonyms="target, pick, reference")
def chosen_object(x: Expansion) -> None:
    """An object, for several nodes to share."""
    x.outputs["object"] = x.raw_input("object")


@artist_node(
    "getTransform",
    "Get Transform",
    SCENE,
    [SELF],
    [LOCATION, ANGLES, SCALE],
    {"space": choice("Space", "What it is measured from", LOCAL="The parent", WORLD="The world")},
    "object info, position, location, rotation, scale, where",
)
def get_transform(x: Expansion) -> None:
    """The location, rotation and scale that an object has now."""
    node = x.placed_object()
    axes = axes_of(x, node)
    if x.settings["space"] == "WORLD":
        axes = NodeAxes(before=axes.before, unit=axes.unit)
        place, turn, size = decomposed(x, x.read(node, "nodes/globalMatrix", FLOAT4X4))
    else:
        place, turn = x.read(node, TRANSLATION, FLOAT3), x.read(node, TURN, FLOAT4)
        size = x.read(node, SIZE, FLOAT3)
    x.outputs["location"] = convert.blender_vector(x, place, axes)
    x.outputs["rotation"] = convert.blender_rotation(x, turn, axes)
    x.outputs["scale"] = convert.blender_scale(x, size, axes)


@artist_node(
    "startTransform",
    "Start Transform",
    SCENE,
    [SELF],
    [LOCATION, ANGLES, SCALE],
    synonyms="original, initial, home, rest, reset position",
    reads_authored=True,
)
def start_transform(x: Expansion) -> None:
    """The location, rotation and scale that an object had when play began."""
    node = literal(f"/nodes/{x.scene.placing_node(x.target(), x.within)}")
    axes, types = axes_of(x, node), {"translation": FLOAT3, "rotation": FLOAT4, "scale": FLOAT3}
    place, turn, size = (x.authored(f"{node.constant}/{key}", each) for key, each in types.items())
    x.outputs["location"] = convert.blender_vector(x, place, axes)
    x.outputs["rotation"] = convert.blender_rotation(x, turn, axes)
    x.outputs["scale"] = convert.blender_scale(x, size, axes)


def moved_object(x: Expansion) -> Term:
    """Return the node whose translation is to change. Raises TargetError if it cannot."""
    node = x.placed_object()
    if axes_of(x, node).is_connected:
        raise TargetError("This bone is connected to its parent. Untick Connected to move it.")
    return node


def to_parent_space(x: Expansion, node: Term, matrix: Term) -> Term:
    """Return a matrix in the world as one in the space of a node's parent."""
    own, world = (x.read(node, f"nodes/{each}", FLOAT4X4) for each in ("matrix", "globalMatrix"))
    return x.math("matMul", x.math("matMul", own, x.math("inverse", world)), matrix)


def decomposed(x: Expansion, matrix: Term) -> tuple[Term, Term, Term]:
    """Return a matrix's translation, rotation and scale, with any mirror in X.

    The specification lets a runtime mirror in any axis, and Babylon.js takes Y. There, shear
    also gives a quaternion that is not of unit length.
    """
    is_mirrored = x.math("lt", x.math("determinant", matrix), 0.0)
    mirror = x.select(is_mirrored, (-1.0, 1.0, 1.0), ONES)
    plain = x.math("matMul", matrix, x.math("matCompose", (0.0, 0.0, 0.0), NO_TURN, mirror))
    place, turn, size = x.results("matDecompose", plain)
    return place, x.math("normalize", turn), x.math("mul", size, mirror)


@artist_node(
    "setLocation",
    "Set Location",
    SCENE,
    [IN, SELF, LOCATION],
    [OUT],
    synonyms="position, translation, place, teleport",
)
def set_location(x: Expansion) -> None:
    """Puts an object at a location at once."""
    node = moved_object(x)
    value = convert.gltf_translation(x, x.input("location"), axes_of(x, node))
    x.chain([x.pointer("set", node, TRANSLATION, FLOAT3, value=value)], "out")


@artist_node(
    "setRotation",
    "Set Rotation",
    SCENE,
    [IN, SELF, ANGLES, duration()],
    [OUT, DONE],
    FADE,
    "orientation, angle, turn to, rotate to",
)
def set_rotation(x: Expansion) -> None:
    """Gives an object a rotation, at once or by the shortest way over a time."""
    node = x.placed_object()
    change(x, [(node, TURN, convert.gltf_rotation(x, x.input("rotation"), axes_of(x, node)))])


@artist_node(
    "setScale",
    "Set Scale",
    SCENE,
    [IN, SELF, SCALE, duration()],
    [OUT, DONE],
    FADE,
    "size, grow, shrink, resize",
)
def set_scale(x: Expansion) -> None:
    """Gives an object a scale, at once or over a time."""
    node = x.placed_object()
    change(x, [(node, SIZE, convert.gltf_scale(x, x.input("scale"), axes_of(x, node)))])


def _move_inputs(shape: NodeShape) -> list[Socket]:
    goal = socket("target", OBJECT) if shape.settings["to"] == "OBJECT" else LOCATION
    return [IN, SELF, goal, duration(1.0)]


@artist_node(
    "moveTo",
    "Move To",
    SCENE,
    _move_inputs,
    [OUT, DONE],
    {
        "to": choice(
            "To",
            "Where the object goes",
            LOCATION="A location, measured from the parent",
            OBJECT="The pose that another object has in the world",
        ),
        "easing": EASING,
        "rotation": NodeSetting("Match Rotation", "Turn as the target is", True, is_advanced=True),
        "scale": NodeSetting("Match Scale", "Take the target's scale", False, is_advanced=True),
    },
    "location, position, tween, slide, go to, animate, interpolate, pose",
)
def move_to(x: Expansion) -> None:
    """Moves an object to a location, or to another object, over a time."""
    node = moved_object(x)
    axes = axes_of(x, node)
    if x.settings["to"] == "LOCATION":
        change(x, [(node, TRANSLATION, convert.gltf_translation(x, x.input("location"), axes))])
        return
    target = x.placed_object("target")
    target_axes = axes_of(x, target)
    goal = x.read(target, "nodes/globalMatrix", FLOAT4X4)
    place, turn, size = decomposed(x, to_parent_space(x, node, goal))
    if axes.before != target_axes.before:
        turn = between(x, NO_TURN, turn, multiply(inner(target_axes), conjugate(inner(axes))))
        size = convert.gltf_scale(x, convert.blender_scale(x, size, target_axes), axes)
    writes = [(node, TRANSLATION, place)]
    if x.settings["rotation"]:
        writes.append((node, TURN, turn))
    if x.settings["scale"]:
        writes.append((node, SIZE, size))
    change(x, writes)


@artist_node(
    "moveBy",
    "Move By",
    SCENE,
    [IN, SELF, socket("offset", FLOAT3), duration()],
    [OUT, DONE],
    {"space": choice("Axes", "What it moves along", PARENT=PARENT_AXES, LOCAL=OWN_AXES), **FADE},
    "translate, location, nudge, offset, step, push",
)
def move_by(x: Expansion) -> None:
    """Moves an object from where it is, at once or over a time."""
    node = moved_object(x)
    axes = axes_of(x, node)
    if x.settings["space"] == "LOCAL":
        own = convert.gltf_offset(
            x, x.input("offset"), NodeAxes(conjugate(axes.before), unit=axes.unit)
        )
        offset = x.math("rotate3D", own, x.read(node, TURN, FLOAT4))
    else:
        offset = convert.gltf_offset(x, x.input("offset"), axes)
    change(x, [(node, TRANSLATION, x.math("add", x.read(node, TRANSLATION, FLOAT3), offset))])


TURN_SPACE = choice("Axes", "What it turns about", LOCAL=OWN_AXES, PARENT=PARENT_AXES)


@artist_node(
    "rotate",
    "Rotate",
    SCENE,
    [IN, SELF, ANGLES, duration()],
    [OUT, DONE],
    {"space": TURN_SPACE, **FADE},
    "turn, rotation, angle, swing, open, rotate by",
)
def rotate_by(x: Expansion) -> None:
    """Turns an object by some angles from where it is, at once or over a time."""
    node = x.placed_object()
    axes, eased = axes_of(x, node), timing(x)
    angles = x.input_as("rotation", FLOAT3) if eased else None
    if angles is None or angles.is_always(lambda known: sum(map(abs, known)) < 0.999 * pi):
        turned = _turned(x, x.read(node, TURN, FLOAT4), x.input("rotation"), axes)
        change(x, [(node, TURN, turned)])
        return
    following = Following(x, eased["duration"]) if may_follow(x) else None
    if following:
        node, angles = following.held(node), following.held(angles)
        eased["duration"] = following.duration
    now = x.read(node, TURN, FLOAT4)
    # Interpolating a rotation takes the shortest way, which for a whole turn is none at all.
    start, whole = x.state("start", NO_TURN), x.state("angles", (0.0, 0.0, 0.0))
    part, is_turning = x.state("part", (0.0, 0.0, 0.0)), x.state("turning", False)
    # In Babylon.js, a variable that is set straight from a pointer goes on following the property.
    copy = x.math("quatMul", now, NO_TURN)
    begin = x.assign_all({start: copy, whole: angles, part: (0.0, 0.0, 0.0), is_turning: True})
    config = {"variable": part, "useSlerp": False}
    ease = x.add("variable/interpolate", config, value=x.get(whole), **eased)
    if following:
        turn = rotation_from(x, x.math("mul", angles, x.convert(following.share, FLOAT3)))
        halt = x.assign_all({part: (0.0, 0.0, 0.0), is_turning: False})
        step = x.pointer("set", node, TURN, FLOAT4, value=_turned(x, now, turn, axes))
        following.join([begin, ease], [halt, step])
    else:
        x.chain([begin, ease], "out")
    value = _turned(x, x.get(start), rotation_from(x, x.get(part)), axes)
    write = x.pointer("set", node, TURN, FLOAT4, value=value)
    x.leave(x.add("event/onTick"), "out", gate := x.add("flow/branch", condition=x.get(is_turning)))
    x.leave(gate, "true", write)
    x.leave(ease, "done", x.assign(is_turning, False), write, "done")


def _turned(x: Expansion, rotation: Term, turn: Term, axes: NodeAxes) -> Term:
    """Return a glTF rotation after a turn that is given in Blender's axes."""
    if x.settings["space"] == "LOCAL":
        return x.math("quatMul", rotation, between(x, inner(axes), turn, conjugate(inner(axes))))
    return x.math("quatMul", between(x, conjugate(outer(axes)), turn, outer(axes)), rotation)


@artist_node(
    "spin",
    "Spin",
    SCENE,
    [
        SELF,
        socket("speed", ANGLE, pi / 4),
        socket("running", BOOL, True),
        socket("pause_on_hover", BOOL, label="Pause on Hover"),
    ],
    (),
    {
        "axis": choice("Axis", "The axis to turn about", X="", Y="", Z="")._replace(default="Z"),
        "space": TURN_SPACE._replace(is_advanced=True),
    },
    "turntable, rotate, revolve, turn, fan, wheel",
)
def spin(x: Expansion) -> None:
    """Keeps an object turning, by an angle each second. It needs no event."""
    node, tick = x.placed_object(), x.add("event/onTick")
    axes, is_local = axes_of(x, node), x.settings["space"] == "LOCAL"
    chosen = AXES["XYZ".index(x.settings["axis"])]
    axis = rotate(chosen, inner(axes) if is_local else conjugate(outer(axes)))
    angle = x.math("mul", x.input("speed"), tick_seconds(x, tick, "timeSinceLastTick"))
    turn = x.math("quatFromAxisAngle", tuple(round(each, 15) + 0.0 for each in axis), angle)
    now, running = x.read(node, TURN, FLOAT4), x.input("running")
    if not x.input("pause_on_hover").is_always(lambda known: not known):
        is_paused = x.math("and", x.input("pause_on_hover"), _is_hovered(x))
        running = x.math("and", running, x.math("not", is_paused))
    value = x.math("quatMul", *((now, turn) if is_local else (turn, now)))
    write = x.pointer("set", node, TURN, FLOAT4, value=value)
    if running.constant:
        x.leave(tick, "out", write)
    else:
        x.leave(tick, "out", gate := x.add("flow/branch", condition=running))
        x.leave(gate, "true", write)


def _is_hovered(x: Expansion) -> Term:
    """Return whether the pointer is over a node's object or one of its children."""
    state, config = x.state("hovered", False), {"nodeIndex": x.scene.node(x.target(), x.within)}
    for handler, is_over in (("event/onHoverIn", True), ("event/onHoverOut", False)):
        x.leave(x.add(handler, config), "out", x.assign(state, is_over))
    return x.get(state)

"""Nodes that read and change where an object is, in Blender's axes."""

from collections.abc import Sequence
from functools import partial
from math import pi

from ...maths.quaternion import conjugate, rotate
from ...values import BOOL, FLOAT, FLOAT3, FLOAT4, FLOAT4X4
from ..conversions import rotation_from
from ..definition import Category, NodeSetting, NodeShape
from ..expansion import Expansion
from ..model import ANGLE, OBJECT, ROTATION, Socket
from ..scene_index import NO_TURN, NodeAxes, TargetError
from ..terms import AXES, ONES, ORIGIN, Term, literal
from . import axes as convert
from .axes import between, by_axes, for_node, inner, outer, possible_axes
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
from .scaling import scale_by_factor

SCENE = Category.SCENE
TRANSLATION, TURN, SIZE = "nodes/translation", "nodes/rotation", "nodes/scale"
LOCATION, ANGLES = socket("location", FLOAT3), socket("rotation", ROTATION)
SCALE = socket("scale", FLOAT3, ONES)
TO_BLENDER: dict[str, convert.Conversion] = {
    "location": convert.blender_vector,
    "rotation": convert.blender_rotation,
    "scale": convert.blender_scale,
}
LEAST_SCALE, LEAST_TURN = 1e-3, 1e-6
"""A size that cannot be seen, and half the angle by which rounding may change a rotation."""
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
    is_in_world = x.settings["space"] == "WORLD"
    if is_in_world:
        place, turn, size = _decomposed_like(x, x.read(node, "nodes/globalMatrix", FLOAT4X4), node)
    else:
        place, turn = x.read(node, TRANSLATION, FLOAT3), x.read(node, TURN, FLOAT4)
        size = x.read(node, SIZE, FLOAT3)
    _give_transform(x, node, (place, turn, size), is_in_world)


def _give_transform(
    x: Expansion, node: Term, parts: Sequence[Term], is_in_world: bool = False
) -> None:
    """Set the outputs to a glTF translation, rotation and scale, in Blender's axes."""

    def converted(key: str, part: Term, axes: NodeAxes) -> Term:
        own = NodeAxes(before=axes.before, unit=axes.unit) if is_in_world else axes
        return TO_BLENDER[key](x, part, own)

    for key, part in zip(TO_BLENDER, parts, strict=True):
        x.outputs[key] = by_axes(x, node, partial(converted, key, part))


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
    types = {"translation": FLOAT3, "rotation": FLOAT4, "scale": FLOAT3}
    parts = [x.authored(f"{node.constant}/{key}", each) for key, each in types.items()]
    _give_transform(x, node, parts)


def moved_object(x: Expansion) -> Term:
    """Return the node whose translation is to change. Raises TargetError if it cannot."""
    node = x.placed_object()
    if all(each.is_connected for each in possible_axes(x, node)):
        raise TargetError("This bone is connected to its parent. Untick Connected to move it.")
    return node


def _move(x: Expansion, node: Term, path: str, value: Term) -> tuple[Term, str, Term]:
    """Return a write for `change`. A connected bone that is chosen during play stays as it is."""
    if any(each.is_connected for each in possible_axes(x, node)):
        is_connected = by_axes(x, node, lambda axes: literal(axes.is_connected))
        value = x.select(is_connected, x.read(node, path, value.type), value)
    return node, path, value


def _move_to_location(x: Expansion, node: Term) -> tuple[Term, str, Term]:
    place = for_node(x, node, convert.gltf_translation, x.input("location"))
    return _move(x, node, TRANSLATION, place)


def to_parent_space(x: Expansion, node: Term, matrix: Term) -> Term:
    """Return a matrix in the world as one in the space of the parent of the input Object's node."""
    world = x.read(node, "nodes/globalMatrix", FLOAT4X4)
    if (known := x.known_target()) is None:
        inward = x.math("matMul", x.read(node, "nodes/matrix", FLOAT4X4), x.math("inverse", world))
    elif (parent := x.scene.parent_node(known, x.within)) is None:
        # An export option may shift the whole scene.
        place = x.math("combine3", *x.results("extract4x4", world)[12:15])
        shift = x.math("sub", x.read(node, TRANSLATION, FLOAT3), place)
        inward = x.math("matCompose", shift, NO_TURN, ONES)
    else:
        above = x.read(literal(f"/nodes/{parent}"), "nodes/globalMatrix", FLOAT4X4)
        inward = x.math("inverse", above)
    return x.math("matMul", inward, matrix)


def _decomposed_like(x: Expansion, matrix: Term, node: Term) -> tuple[Term, Term, Term]:
    """Decompose a node's matrix in some space, with mirrors in the axes that its scale has them."""
    if not any(each.is_mirrored for each in possible_axes(x, node)):
        return decomposed(x, matrix)
    # A size of zero counts as positive.
    signs = x.math("sign", x.math("add", x.math("sign", x.read(node, SIZE, FLOAT3)), (0.5,) * 3))
    plain = x.math("matMul", matrix, x.math("matCompose", ORIGIN, NO_TURN, signs))
    place, turn, size = decomposed(x, plain)
    return place, turn, x.math("mul", size, signs)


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
    node, path, value = _move_to_location(x, moved_object(x))
    x.chain([x.pointer("set", node, path, FLOAT3, value=value)], "out")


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
    change(x, [(node, TURN, for_node(x, node, convert.gltf_rotation, x.input("rotation")))])


def _scale_inputs(shape: NodeShape) -> list[Socket]:
    goal = socket("factor", FLOAT, 1.0) if shape.settings["relative"] else SCALE
    return [IN, SELF, goal, duration()]


@artist_node(
    "setScale",
    "Set Scale",
    SCENE,
    _scale_inputs,
    [OUT, DONE],
    {
        "relative": NodeSetting(
            "Relative", "Multiply the scale that it has without such nodes. 1 goes back", False
        ),
        **FADE,
    },
    "size, grow, shrink, resize",
    reads_authored="relative",
)
def set_scale(x: Expansion) -> None:
    """Gives an object a scale, at once or over a time."""
    if x.settings["relative"]:
        scale_by_factor(x)
        return
    node = x.placed_object()
    change(x, [(node, SIZE, for_node(x, node, convert.gltf_scale, x.input("scale")))])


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
    if x.settings["to"] == "LOCATION":
        change(x, [_move_to_location(x, node)])
        return
    target = x.placed_object("target")
    goal = x.read(target, "nodes/globalMatrix", FLOAT4X4)
    place, turn, size = _decomposed_like(x, to_parent_space(x, node, goal), target)
    if len({axes.before for each in (node, target) for axes in possible_axes(x, each)}) > 1:
        out_of_target = by_axes(x, target, lambda axes: literal(inner(axes)))
        into_node = by_axes(x, node, lambda axes: literal(conjugate(inner(axes))))
        turn = x.math("quatMul", turn, x.math("quatMul", out_of_target, into_node))
        own = by_axes(
            x, target, lambda e: convert.blender_scale(x, size, NodeAxes(before=e.before))
        )
        size = by_axes(x, node, lambda e: convert.gltf_scale(x, own, NodeAxes(before=e.before)))
    writes = [(node, TRANSLATION, place)]
    if x.settings["rotation"]:
        writes.append((node, TURN, turn))
    if x.settings["scale"]:
        writes.append((node, SIZE, size))
    change(x, [_move(x, *each) for each in writes])
    if x.settings["scale"] and not x.known_target():
        # At a scale of zero, its matrices do not tell its parent's.
        now = x.read(node, SIZE, FLOAT3)
        zeros = x.math("sub", ONES, x.math("abs", x.math("sign", now)))
        seed = x.math("add", now, x.math("mul", zeros, (LEAST_SCALE,) * 3))
        x.precede(x.pointer("set", node, SIZE, FLOAT3, value=seed))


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

    def along_own(axes: NodeAxes) -> Term:
        own = NodeAxes(conjugate(axes.before), unit=axes.unit)
        offset = x.input("offset")
        stretched = x.math("mul", offset, axes.stretch.sizes) if axes.stretch else offset
        return convert.gltf_offset(x, stretched, own)

    if x.settings["space"] == "LOCAL":
        offset = x.math("rotate3D", by_axes(x, node, along_own), x.read(node, TURN, FLOAT4))
    else:
        offset = for_node(x, node, convert.gltf_offset, x.input("offset"))
    place = x.math("add", x.read(node, TRANSLATION, FLOAT3), offset)
    change(x, [_move(x, node, TRANSLATION, place)])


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
    node, eased = x.placed_object(), timing(x)
    angles = x.input_as("rotation", FLOAT3) if eased else None
    if angles is None or angles.is_always(lambda known: sum(map(abs, known)) < 0.999 * pi):
        turned = _turned(x, node, x.read(node, TURN, FLOAT4), x.input("rotation"))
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
    shown, is_new = x.state("shown", NO_TURN), x.state("new", False)
    begin = x.assign_all({start: copy, whole: angles, part: ORIGIN, is_turning: True, is_new: True})
    config = {"variable": part, "useSlerp": False}
    ease = x.add("variable/interpolate", config, value=x.get(whole), **eased)
    if following:
        turn = rotation_from(x, x.math("mul", angles, x.convert(following.share, FLOAT3)))
        halt = x.assign_all({part: (0.0, 0.0, 0.0), is_turning: False})
        step = x.pointer("set", node, TURN, FLOAT4, value=_turned(x, node, now, turn))
        following.join([begin, ease], [halt, step])
    else:
        x.chain([begin, ease], "out")
    value = _turned(x, node, x.get(start), rotation_from(x, x.get(part)))
    write = x.pointer("set", node, TURN, FLOAT4, value=value)
    x.leave(write, "out", x.assign_all({shown: value, is_new: False}))
    # As with any easing, whatever else turns the object ends this turn.
    since = x.results("extract4", x.math("quatMul", now, x.math("quatConjugate", x.get(shown))))
    is_left_alone = x.math("lt", x.math("length", x.math("combine3", *since[:3])), LEAST_TURN)
    goes_on = x.math("and", x.get(is_turning), x.math("or", x.get(is_new), is_left_alone))
    test, last_test = (x.add("flow/branch", condition=goes_on) for _ in range(2))
    stop = x.assign(is_turning, False)
    x.leave(x.add("event/onTick"), "out", gate := x.add("flow/branch", condition=x.get(is_turning)))
    x.leave(gate, "true", test)
    x.leave(test, "true", write)
    x.leave(test, "false", stop)
    x.leave(ease, "done", last_test)
    x.leave(last_test, "true", stop, write, "done")


def _turned(x: Expansion, node: Term, rotation: Term, turn: Term) -> Term:
    """Return a node's rotation after a turn that is given in Blender's axes."""
    if x.settings["space"] == "LOCAL":
        own = by_axes(x, node, lambda axes: between(x, inner(axes), turn, conjugate(inner(axes))))
        return x.math("quatMul", rotation, own)
    own = by_axes(x, node, lambda axes: between(x, conjugate(outer(axes)), turn, outer(axes)))
    return x.math("quatMul", own, rotation)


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
    is_local = x.settings["space"] == "LOCAL"
    chosen = AXES["XYZ".index(x.settings["axis"])]

    def gltf_axis(axes: NodeAxes) -> Term:
        axis = rotate(chosen, inner(axes) if is_local else conjugate(outer(axes)))
        return literal(tuple(round(each, 15) + 0.0 for each in axis))

    angle = x.math("mul", x.input("speed"), tick_seconds(x, tick, "timeSinceLastTick"))
    turn = x.math("quatFromAxisAngle", by_axes(x, node, gltf_axis), angle)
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

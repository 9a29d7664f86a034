"""Nodes for rigid bodies. Their vectors are in the world, in Blender's axes."""

from collections.abc import Callable

from ...formats.gltf.properties import PHYSICS
from ...graph import Link
from ...values import BOOL, FLOAT, FLOAT3, FLOAT4, FLOAT4X4, INT, Value
from ..definition import Category, NodeShape
from ..expansion import Expansion
from ..model import OBJECT, Socket
from ..terms import ONES, ORIGIN, Term, zero
from .axes import PLAIN, blender_scale, blender_vector, gltf_offset, gltf_scale, world_axes
from .body_targets import body_index, body_reference, object_at
from .defining import IN, OUT, SELF, artist_node, choice, socket
from .transforms import TURN, decomposed

MOTION, BODY = f"nodes/extensions/{PHYSICS}/motion", Category.PHYSICS
IMPULSE = socket("impulse", FLOAT3, (0.0, 0.0, 5.0))
VELOCITY, SPIN = socket("velocity", FLOAT3), socket("spin", FLOAT3)
SETTINGS = {
    "ANIMATED": ("isKinematic", socket("animated", BOOL, True)),
    "MASS": ("mass", socket("mass", FLOAT, 1.0)),
    "GRAVITY": ("gravityFactor", socket("gravity", FLOAT, 1.0)),
    "CENTRE_OF_MASS": ("centerOfMass", socket("centre", FLOAT3, label="Centre of Mass")),
    "INERTIA": ("inertiaDiagonal", socket("inertia", FLOAT3, ONES)),
}
"""By the choice in Set Rigid Body, the property of the motion, and its socket."""


def _vector(x: Expansion, key: str) -> Term:
    return gltf_offset(x, x.input(key), PLAIN)


def _point(x: Expansion, key: str) -> Term:
    return gltf_offset(x, x.input(key), world_axes(x))


def _push(x: Expansion, op: str, **inputs: Value) -> None:
    """Add an operation that has no output flow, and go on after it."""
    node, both = x.add(f"rigid_body/{op}", nodeIndex=body_index(x), **inputs), x.sequence(2)
    x.enter("in", both)
    x.leave(both, "0", node)
    x.leave(both, "1", "out")


@artist_node(
    "applyImpulse",
    "Apply Impulse",
    BODY,
    [IN, SELF, IMPULSE, socket("twist", FLOAT3)],
    [OUT],
    synonyms="push, kick, jump, throw, launch, force, torque, rigid body, physics",
)
def apply_impulse(x: Expansion) -> None:
    """Pushes a rigid body at its centre. An impulse of 1 gives one kilogram a metre a second."""
    linear, angular = _vector(x, "impulse"), _vector(x, "twist")
    _push(x, "applyImpulse", linearImpulse=linear, angularImpulse=angular)


@artist_node(
    "applyImpulseAt",
    "Apply Impulse at Point",
    BODY,
    [IN, SELF, IMPULSE, socket("point", FLOAT3)],
    [OUT],
    synonyms="push, poke, knock, topple, hit, force, rigid body, physics",
)
def apply_impulse_at(x: Expansion) -> None:
    """Pushes a rigid body at a point of the world, which also makes it tumble."""
    point = _vector(x, "point")
    if isinstance(point.source, Link):  # A viewer need not tell where a click has landed.
        world = x.read(body_reference(x), "nodes/globalMatrix", FLOAT4X4)
        is_unknown = x.math("isNaN", x.math("length", point))
        point = x.select(is_unknown, x.math("matDecompose", world), point)
    _push(x, "applyPointImpulse", impulse=_vector(x, "impulse"), position=point)


@artist_node(
    "rayCast",
    "Ray Cast",
    BODY,
    [IN, socket("start", FLOAT3), socket("end", FLOAT3, (0.0, 0.0, -10.0))],
    [
        *(socket("hit"), socket("miss"), socket("object", OBJECT), socket("point", FLOAT3)),
        *(socket("normal", FLOAT3), socket("distance", FLOAT)),
    ],
    synonyms="raycast, line of sight, trace, ground check, laser, probe, physics",
)
def ray_cast(x: Expansion) -> None:
    """Finds the first rigid body on a line from Start to End."""
    start, end = _point(x, "start"), _point(x, "end")
    node = x.add("rigid_body/rayCast", rayStart=start, rayEnd=end, collisionFilterIndex=-1)
    share = x.result(node, "hitFraction")
    way = x.math("mul", x.math("sub", end, start), x.math("combine3", share, share, share))
    point, distance = x.state("point", ORIGIN), x.state("distance", 0.0)
    keep = x.assign_all({point: x.math("add", start, way), distance: x.math("length", way)})
    x.enter("in", node)
    x.leave(node, "hit", keep)
    x.leave(keep, "out", "hit")
    x.leave(node, "miss", "miss")
    x.outputs["object"] = object_at(x, x.result(node, "hitNodeIndex"))
    axes = world_axes(x)
    x.outputs["point"], length = blender_vector(x, x.get(point), axes), x.get(distance)
    x.outputs["distance"] = length if axes.unit == 1 else x.math("mul", length, axes.unit)
    x.outputs["normal"] = blender_vector(x, x.result(node, "hitNormal"))


@artist_node(
    "onTrigger",
    "On Trigger",
    Category.EVENT,
    [SELF._replace(label="Trigger")],
    [socket("enter"), socket("leave"), socket("object", OBJECT)],
    synonyms="sensor, zone, area, overlap, collision, goal, volume, rigid body, physics",
)
def on_trigger(x: Expansion) -> None:
    """Runs when a rigid body enters or leaves an object that has Trigger ticked."""
    config = {"nodeIndex": x.scene.trigger(x.target(), x.within)}
    visitor = x.state("visitor", -1, INT)
    for op, flow in (("Entered", "enter"), ("Exited", "leave")):
        node = x.add(f"event/rigid_body_trigger{op}", config)
        body, part = (x.result(node, f"{each}NodeIndex") for each in ("motion", "collider"))
        keep = x.assign(visitor, x.select(x.math("lt", body, 0), part, body))
        x.leave(node, "out", keep)
        x.leave(keep, "out", flow)
    x.outputs["object"] = object_at(x, x.get(visitor))


def _turns(x: Expansion, body: Term) -> tuple[Callable[[Term], Term], Callable[[Term], Term]]:
    """Return what turns a vector from a body's own axes to the world's, and what turns it back."""
    own, world = (x.read(body, f"nodes/{each}", FLOAT4X4) for each in ("matrix", "globalMatrix"))
    _, above, size = decomposed(x, x.math("matMul", world, x.math("inverse", own)))
    turn = x.read(body, TURN, FLOAT4)
    mirrored = x.math("mul", turn, (1.0, -1.0, -1.0, 1.0))
    is_mirrored = x.math("lt", x.math("extract3", size), 0.0)
    whole = x.math("normalize", x.math("quatMul", above, x.select(is_mirrored, mirrored, turn)))
    return (
        lambda vector: x.math("rotate3D", vector, whole),
        lambda vector: x.math("rotate3D", vector, x.math("quatConjugate", whole)),
    )


def _motion(x: Expansion, body: Term, key: str, type_: str) -> Term:
    """Return a property of a body's motion, or zero if a link gives something that has none."""
    node = x.pointer("get", body, f"{MOTION}/{key}", type_)
    value = x.result(node)
    return value if body.constant else x.select(x.result(node, "isValid"), value, zero(type_))


def _set_motion(x: Expansion, body: Term, key: str, value: Term) -> None:
    node = x.pointer("set", body, f"{MOTION}/{key}", value.type, value=value)
    x.chain([node], "out")
    if not body.constant:
        x.leave(node, "err", "out")


@artist_node(
    "getVelocity",
    "Get Velocity",
    BODY,
    [SELF],
    [VELOCITY, SPIN, socket("speed", FLOAT)],
    synonyms="speed, angular velocity, motion, how fast, rigid body, physics",
)
def get_velocity(x: Expansion) -> None:
    """How fast a rigid body moves, in metres a second, and spins, in radians a second."""
    body = body_reference(x)
    linear, angular = (_motion(x, body, f"{k}Velocity", FLOAT3) for k in ("linear", "angular"))
    to_world, _ = _turns(x, body)
    x.outputs["velocity"] = blender_vector(x, to_world(linear))
    x.outputs["spin"] = blender_vector(x, to_world(angular))
    x.outputs["speed"] = x.math("length", linear)


@artist_node(
    "setVelocity",
    "Set Velocity",
    BODY,
    [IN, SELF, VELOCITY],
    [OUT],
    synonyms="speed, linear velocity, launch, stop moving, rigid body, physics",
)
def set_velocity(x: Expansion) -> None:
    """Gives a rigid body a velocity, whatever its mass."""
    body = body_reference(x)
    _set_motion(x, body, "linearVelocity", _turns(x, body)[1](_vector(x, "velocity")))


@artist_node(
    "setSpin",
    "Set Spin",
    BODY,
    [IN, SELF, SPIN],
    [OUT],
    synonyms="angular velocity, roll, rotate, rigid body, physics",
)
def set_spin(x: Expansion) -> None:
    """Makes a rigid body spin about each axis of the world, in radians a second."""
    body = body_reference(x)
    _set_motion(x, body, "angularVelocity", _turns(x, body)[1](_vector(x, "spin")))


@artist_node(
    "getRigidBody",
    "Get Rigid Body",
    BODY,
    [SELF],
    [each for _, each in SETTINGS.values()],
    synonyms="mass, weight, kinematic, gravity, inertia, center of mass, physics",
)
def get_rigid_body(x: Expansion) -> None:
    """The settings that a rigid body has now. Centre of Mass and Inertia are in its own axes."""
    body = body_reference(x)
    found = {own.key: _motion(x, body, key, own.type) for key, own in SETTINGS.values()}
    x.outputs = found | {
        "gravity": x.math("div", found["gravity"], x.scene.gravity_strength() or 1.0),
        "centre": blender_vector(x, found["centre"], world_axes(x)),
        "inertia": blender_scale(x, found["inertia"], PLAIN),
    }


def _setting_inputs(shape: NodeShape) -> list[Socket]:
    return [IN, SELF, SETTINGS[str(shape.settings["setting"])][1]]


@artist_node(
    "setRigidBody",
    "Set Rigid Body",
    BODY,
    _setting_inputs,
    [OUT],
    {
        "setting": choice(
            "Setting",
            "What is changed",
            ANIMATED="Whether only nodes and Actions move it, and nothing pushes it",
            MASS="Its mass, in kilograms",
            GRAVITY="How much of the scene's gravity pulls it",
            CENTRE_OF_MASS="The point that it turns about, in its own axes",
            INERTIA="How hard it is to turn about each of its axes",
        )
    },
    "kinematic, dynamic, release, drop, freeze, mass, weight, gravity, float, inertia, physics",
)
def set_rigid_body(x: Expansion) -> None:
    """Changes a setting of a rigid body. Turning Animated off lets it fall."""
    key, own = SETTINGS[x.settings["setting"]]
    value = x.input(own.key)
    if own.key == "gravity":
        value = x.math("mul", value, x.scene.gravity_strength())
    elif own.key == "centre":
        value = _point(x, own.key)
    elif own.key == "inertia":
        value = gltf_scale(x, value, PLAIN)
    _set_motion(x, body_reference(x), key, value)

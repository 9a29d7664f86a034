"""The properties that a path can reach, and how each lies in the glTF object model."""

from collections.abc import Callable
from math import asin, atan2, copysign, pi
from typing import NamedTuple

from ...maths import ieee, vector
from ...runtime.state import State
from ...scene.model import ANIMATIONS, HOVERABLE, NODES, SELECTABLE, VISIBLE
from ...values import BOOL, FLOAT, FLOAT3, FLOAT4X4, REF, STRING, Value, Vector
from ..gltf.properties import FLAGS
from ..gltf.references import CAMERAS, LIGHTS, MATERIALS
from .values import (
    COLOR3,
    ONE,
    QUATERNION,
    ZERO,
    Color3,
    Kind,
    Quaternion,
    Ref,
    decompose,
    from_euler,
)
from .world import LOADED, World, signed

FPS, GAMMA = 60.0, 2.2
RUNS = "babylon/runs"
KEPT = "babylon/properties"
"""The table for what the object model has no exact place for."""


class Property(NamedTuple):
    kind: Kind
    get: Callable[[State], Value]
    set: Callable[[State, Value], object] | None = None
    """Takes a value of its kind. It gives False if it could not."""
    slot: int | None = None
    is_plain: bool = False
    """Whether the slot holds just this value."""
    may_lack: bool = False


class Row(NamedTuple):
    build: Callable[[World, int], Property | None]
    pointers: tuple[str, ...]
    """What it reads and writes, with `*` for an index."""
    about: str


def _constant(kind: Kind, value: Value) -> Property | None:
    return None if value is None else Property(kind, lambda _: value)


def _stored(
    world: World,
    pointer: str,
    kind: Kind,
    decode: Callable[[Value], Value] | None = None,
    encode: Callable[[Value, Value], Value] = lambda value, _old: value,
) -> Property | None:
    if pointer not in world.scene.stored:
        return None
    slot = world.scene.stored[pointer].slot

    def put(state: State, value: Value) -> None:
        state.slots[slot] = encode(value, state.slots[slot])

    if decode is None:
        return Property(kind, lambda state: state.slots[slot], put, slot, is_plain=True)
    return Property(kind, lambda state: decode(state.slots[slot]), put, slot)


def _position(world: World, node: int) -> Property | None:
    pointer, signs = f"{NODES}/{node}/translation", world.local
    if signs == ONE:
        return _stored(world, pointer, FLOAT3)
    return _stored(
        world, pointer, FLOAT3, lambda v: signed(v, signs), lambda v, _: signed(v, signs)
    )


def _turn(world: World, node: int, is_euler: bool) -> Property | None:
    """A node turns by its quaternion if it has one, and otherwise by its angles."""
    sign = world.local[2]

    def mirrored(q: Vector) -> Vector:
        return q[0] * sign + 0.0, q[1] * sign + 0.0, q[2], q[3]

    held = _stored(world, f"{NODES}/{node}/rotation", QUATERNION, lambda q: Quaternion(mirrored(q)))
    if held is None or (slot := held.slot) is None:
        return None
    untouched = (world.frame == LOADED, ZERO, None)
    """Whether it has a quaternion, its angles, and what they made of the slot."""

    def angles(state: State) -> Vector:
        has_quaternion, given, made = state.table(KEPT).get(slot, untouched)
        return given if has_quaternion or made is state.slots[slot] else _euler(held.get(state))

    def turn(state: State) -> Value:
        return held.get(state) if state.table(KEPT).get(slot, untouched)[0] else None

    def set_angles(state: State, given: Vector) -> None:
        made = state.slots[slot] = mirrored(from_euler(given))
        state.table(KEPT)[slot] = False, given, made

    def set_turn(state: State, given: Vector) -> None:
        state.slots[slot], state.table(KEPT)[slot] = mirrored(given), (True, ZERO, None)

    if is_euler:
        return Property(FLOAT3, angles, set_angles, slot)
    return Property(QUATERNION, turn, set_turn, slot, may_lack=True)


def keeps_quaternion(world: World, state: State, slot: int, angles: Vector) -> bool:
    """Changing one angle alone turns nothing while the node has a quaternion."""
    if state.table(KEPT).get(slot, (world.frame == LOADED,))[0]:
        state.table(KEPT)[slot] = True, angles, None
        return True
    return False


def _euler(q: Vector) -> Vector:
    x, y, z, w = q
    lean = 2 * (x * w - y * z)
    if not abs(lean) < 0.9999998:
        return copysign(pi / 2, lean), 2 * atan2(y, w), 0.0
    yaw = atan2(2 * (z * x + y * w), z * z - x * x - y * y + w * w)
    return asin(lean), yaw, atan2(2 * (x * y + z * w), y * y - z * z - x * x + w * w)


def world_matrix(world: World, node: int, state: State) -> Vector:
    found = world.scene.matrices.world(node, state.slots)
    if world.world == ONE:
        return found
    rows, columns = (*world.world, 1.0), (*world.local, 1.0)
    return tuple([x * rows[i % 4] * columns[i // 4] + 0.0 for i, x in enumerate(found)])


def _posed(kind: Kind, take: Callable[[World, Vector], Value], about: str) -> Row:
    def build(world: World, node: int) -> Property:
        return Property(kind, lambda state: take(world, world_matrix(world, node, state)))

    return Row(build, (f"{NODES}/*/globalMatrix",), about)


def _direction(first: int, is_handed: bool) -> Row:
    def take(world: World, m: Vector) -> Vector:
        sign = -1.0 if is_handed and world.is_right_handed else 1.0
        return vector.scale(vector.unit(m[first : first + 3]), sign)

    return _posed(FLOAT3, take, "Read only, in world space")


def _showing(place: int, about: str) -> Row:
    """isVisible, visibility and isPickable together decide the node's three flags."""

    def build(world: World, node: int) -> Property:
        visible, *pickable = (world.scene.flags[f][node] for f in (VISIBLE, SELECTABLE, HOVERABLE))

        def present(state: State) -> list[Value]:
            is_on, amount, is_pickable = state.table(KEPT).get(visible, (True, 1.0, True))
            return [state.slots[visible] if amount > 0 else is_on, amount, is_pickable]

        def put(state: State, value: Value) -> None:
            values = present(state)
            values[place] = value
            is_on, amount, is_pickable = state.table(KEPT)[visible] = tuple(values)
            state.slots[visible] = is_on and amount > 0
            for slot in pickable:
                state.slots[slot] = is_on and is_pickable

        kind = FLOAT if place == 1 else BOOL
        return Property(kind, lambda state: present(state)[place], put, visible)

    return Row(build, tuple(f"{NODES}/*/extensions/{e}/{flag}" for flag, e in FLAGS.items()), about)


def _of(collection: str, path: str, kind: Kind, about: str, *codec: Callable[..., Value]) -> Row:
    """A property of a material, or of a node's light or camera."""

    def build(world: World, index: int) -> Property | None:
        part = {LIGHTS: "Light", CAMERAS: "Camera"}.get(collection)
        owner = world.part(index, part) if part else f"{collection}/{index}"
        return _stored(world, f"{owner}/{path}", kind, *codec)

    return Row(build, (f"{collection}/*/{path}",), about)


def _colour(collection: str, path: str, about: str, gamma: float = 1.0) -> Row:
    def power(colour: Vector, exponent: float) -> Vector:
        if exponent == 1.0:
            return colour[:3]
        # Rounded, so that a colour reads back as it was set.
        return tuple(float(f"{copysign(ieee.power(abs(x), exponent), x):.14g}") for x in colour[:3])

    def decode(held: Vector) -> Color3:
        return Color3(power(held, 1 / gamma))

    return _of(
        collection, path, COLOR3, about, decode, lambda new, old: (*power(new, gamma), *old[3:])
    )


def _named(collection: str) -> dict[str, Row]:
    def row(key: str) -> Row:
        return Row(
            lambda w, i: _constant(STRING, w.name(f"{collection}/{i}", key)), (), "Read only"
        )

    return {key: row(key) for key in ("name", "id")}


def _parent(world: World, node: int) -> Property | None:
    parent = world.scene.nodes[node].parent
    return _constant(REF, None if parent is None else world.refs[parent])


def _material(world: World, node: int) -> Property | None:
    found = world.part(node, "Material")
    return _constant(REF, found and Ref(found))


def frames_of(world: World, group: str) -> tuple[float, float]:
    """A stand-in lasts a second. Babylon's loader has every group begin at 0."""
    clip = world.scene.animations.get(group)
    return 0.0, FPS * (clip.max_time if clip else 1.0)


def _end(place: int) -> Row:
    return Row(
        lambda w, i: _constant(FLOAT, frames_of(w, f"{ANIMATIONS}/{i}")[place]), (), "Read only"
    )


def _is_playing(_world: World, index: int) -> Property:
    def get(state: State) -> bool:
        run = state.table(RUNS).get(f"{ANIMATIONS}/{index}")
        return bool(run and not run.is_paused)

    return Property(BOOL, get)


ROTATION, BASE = (f"{NODES}/*/rotation",), "pbrMetallicRoughness/baseColorFactor"
ROWS: dict[str, dict[str, Row]] = {
    NODES: {
        **_named(NODES),
        "parent": Row(_parent, (), "Read only"),
        "material": Row(_material, (), "Read only; the first, if there are several"),
        "position": Row(_position, (f"{NODES}/*/translation",), "Location"),
        "rotation": Row(lambda w, i: _turn(w, i, True), ROTATION, "Rotation"),
        "rotationQuaternion": Row(lambda w, i: _turn(w, i, False), ROTATION, "Rotation"),
        "scaling": _of(NODES, "scale", FLOAT3, "Scale"),
        "isVisible": _showing(0, "Hides the object, but not those below it"),
        "visibility": _showing(1, "Hides it at 0"),
        "isPickable": _showing(2, "Whether the pointer meets it"),
        "worldMatrixFromCache": _posed(FLOAT4X4, lambda _, m: m, "Read only"),
        "absolutePosition": _posed(FLOAT3, lambda _, m: m[12:15], "Read only"),
        "absoluteRotationQuaternion": _posed(QUATERNION, lambda _, m: decompose(m)[1], "Read only"),
        "absoluteScaling": _posed(FLOAT3, lambda _, m: decompose(m)[2], "Read only"),
        "right": _direction(0, True),
        "up": _direction(4, False),
        "forward": _direction(8, True),
        "intensity": _of(LIGHTS, "intensity", FLOAT, "A light's power"),
        "diffuse": _colour(LIGHTS, "color", "A light's colour"),
        "range": _of(LIGHTS, "range", FLOAT, "A light's range"),
        "fov": _of(CAMERAS, "perspective/yfov", FLOAT, "A camera's field of view"),
        "minZ": _of(CAMERAS, "perspective/znear", FLOAT, "A camera's Clip Start"),
        "maxZ": _of(CAMERAS, "perspective/zfar", FLOAT, "A camera's Clip End"),
    },
    MATERIALS: {
        **_named(MATERIALS),
        "diffuseColor": _colour(MATERIALS, BASE, "Base Color, by a gamma of 2.2", GAMMA),
        "albedoColor": _colour(MATERIALS, BASE, "Base Color"),
        "emissiveColor": _colour(MATERIALS, "emissiveFactor", "Emission Color"),
        "alpha": _of(MATERIALS, BASE, FLOAT, "Alpha", lambda c: c[3], lambda a, c: (*c[:3], a)),
        "metallic": _of(MATERIALS, "pbrMetallicRoughness/metallicFactor", FLOAT, "Metallic"),
        "roughness": _of(MATERIALS, "pbrMetallicRoughness/roughnessFactor", FLOAT, "Roughness"),
    },
    ANIMATIONS: {
        "name": _named(ANIMATIONS)["name"],
        "from": _end(0),
        "to": _end(1),
        "isPlaying": Row(_is_playing, (), "Read only"),
    },
}

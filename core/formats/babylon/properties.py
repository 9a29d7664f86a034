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
from .bodies import body_reference
from .scene import LOADED, BabylonScene, signed
from .values import (
    COLOR3,
    ONE,
    QUATERNION,
    ZERO,
    Color3,
    Quaternion,
    Ref,
    ValueType,
    decompose,
    from_euler,
)

FPS, GAMMA = 60.0, 2.2
PLAYBACKS = "babylon/runs"
EXTRA_STATE = "babylon/properties"
"""The state table for values that the object model has no exact place for."""


class BoundProperty(NamedTuple):
    """One property of one object, with the functions that read and write it."""

    value_type: ValueType
    get: Callable[[State], Value]
    set: Callable[[State, Value], object] | None = None
    """Writes a value of the property's type, and returns False if it could not."""
    slot: int | None = None
    is_plain: bool = False
    """Whether the slot holds just this value."""
    may_be_missing: bool = False
    """Whether reading the property may give None."""


class PropertyDefinition(NamedTuple):
    """A property that the objects of one collection offer."""

    build: Callable[[BabylonScene, int], BoundProperty | None]
    """Returns the property of the object with an index, or None if that has none."""
    pointers: tuple[str, ...]
    """The pointers that the property reads and writes, with `*` for an index."""
    description: str


def _constant(value_type: ValueType, value: Value) -> BoundProperty | None:
    return None if value is None else BoundProperty(value_type, lambda _: value)


def _stored(
    scene: BabylonScene,
    pointer: str,
    value_type: ValueType,
    decode: Callable[[Value], Value] | None = None,
    encode: Callable[[Value, Value], Value] = lambda value, _old: value,
) -> BoundProperty | None:
    if pointer not in scene.model.stored:
        return None
    slot = scene.model.stored[pointer].slot

    def put(state: State, value: Value) -> None:
        state.slots[slot] = encode(value, state.slots[slot])

    if decode is None:
        return BoundProperty(value_type, lambda state: state.slots[slot], put, slot, is_plain=True)
    return BoundProperty(value_type, lambda state: decode(state.slots[slot]), put, slot)


def _position(scene: BabylonScene, node: int) -> BoundProperty | None:
    pointer, signs = f"{NODES}/{node}/translation", scene.local_signs
    if signs == ONE:
        return _stored(scene, pointer, FLOAT3)
    return _stored(
        scene, pointer, FLOAT3, lambda v: signed(v, signs), lambda v, _: signed(v, signs)
    )


def _rotation(scene: BabylonScene, node: int, is_euler: bool) -> BoundProperty | None:
    """Return a node's `rotation` or `rotationQuaternion` property.

    A node turns by its quaternion if it has one, and otherwise by its angles.
    """
    sign = scene.local_signs[2]

    def mirrored(q: Vector) -> Vector:
        return q[0] * sign + 0.0, q[1] * sign + 0.0, q[2], q[3]

    held = _stored(scene, f"{NODES}/{node}/rotation", QUATERNION, lambda q: Quaternion(mirrored(q)))
    if held is None or (slot := held.slot) is None:
        return None
    untouched = (scene.coordinates == LOADED, ZERO, None)
    """The initial record: whether the node has a quaternion, its angles, and their slot value."""

    def angles(state: State) -> Vector:
        has_quaternion, given, made = state.table(EXTRA_STATE).get(slot, untouched)
        return given if has_quaternion or made is state.slots[slot] else _euler(held.get(state))

    def turn(state: State) -> Value:
        return held.get(state) if state.table(EXTRA_STATE).get(slot, untouched)[0] else None

    def set_angles(state: State, given: Vector) -> None:
        made = state.slots[slot] = mirrored(from_euler(given))
        state.table(EXTRA_STATE)[slot] = False, given, made

    def set_turn(state: State, given: Vector) -> None:
        state.slots[slot], state.table(EXTRA_STATE)[slot] = mirrored(given), (True, ZERO, None)

    if is_euler:
        return BoundProperty(FLOAT3, angles, set_angles, slot)
    return BoundProperty(QUATERNION, turn, set_turn, slot, may_be_missing=True)


def keeps_quaternion(scene: BabylonScene, state: State, slot: int, angles: Vector) -> bool:
    """Return whether a node has a quaternion. If so, store the angles, which turn nothing."""
    if state.table(EXTRA_STATE).get(slot, (scene.coordinates == LOADED,))[0]:
        state.table(EXTRA_STATE)[slot] = True, angles, None
        return True
    return False


def _euler(q: Vector) -> Vector:
    x, y, z, w = q
    lean = 2 * (x * w - y * z)
    if not abs(lean) < 0.9999998:
        return copysign(pi / 2, lean), 2 * atan2(y, w), 0.0
    yaw = atan2(2 * (z * x + y * w), z * z - x * x - y * y + w * w)
    return asin(lean), yaw, atan2(2 * (x * y + z * w), y * y - z * z - x * x + w * w)


def world_matrix(scene: BabylonScene, node: int, state: State) -> Vector:
    """Return a node's world matrix, in Babylon's coordinates."""
    found = scene.model.matrices.world(node, state.slots)
    if scene.world_signs == ONE:
        return found
    rows, columns = (*scene.world_signs, 1.0), (*scene.local_signs, 1.0)
    return tuple([x * rows[i % 4] * columns[i // 4] + 0.0 for i, x in enumerate(found)])


def _from_world_matrix(
    value_type: ValueType, take: Callable[[BabylonScene, Vector], Value], description: str
) -> PropertyDefinition:
    def build(scene: BabylonScene, node: int) -> BoundProperty:
        return BoundProperty(
            value_type, lambda state: take(scene, world_matrix(scene, node, state))
        )

    return PropertyDefinition(build, (f"{NODES}/*/globalMatrix",), description)


def _direction(first: int, is_handed: bool) -> PropertyDefinition:
    def take(scene: BabylonScene, m: Vector) -> Vector:
        sign = -1.0 if is_handed and scene.is_right_handed else 1.0
        return vector.scale(vector.unit(m[first : first + 3]), sign)

    return _from_world_matrix(FLOAT3, take, "Read only, in world space")


def _visibility(place: int, description: str) -> PropertyDefinition:
    """Define isVisible, visibility or isPickable, which together decide a node's three flags."""

    def build(scene: BabylonScene, node: int) -> BoundProperty:
        visible, *pickable = (scene.model.flags[f][node] for f in (VISIBLE, SELECTABLE, HOVERABLE))

        def present(state: State) -> list[Value]:
            is_on, amount, is_pickable = state.table(EXTRA_STATE).get(visible, (True, 1.0, True))
            return [state.slots[visible] if amount > 0 else is_on, amount, is_pickable]

        def put(state: State, value: Value) -> None:
            values = present(state)
            values[place] = value
            is_on, amount, is_pickable = state.table(EXTRA_STATE)[visible] = tuple(values)
            state.slots[visible] = is_on and amount > 0
            for slot in pickable:
                state.slots[slot] = is_on and is_pickable

        value_type = FLOAT if place == 1 else BOOL
        return BoundProperty(value_type, lambda state: present(state)[place], put, visible)

    return PropertyDefinition(
        build, tuple(f"{NODES}/*/extensions/{e}/{flag}" for flag, e in FLAGS.items()), description
    )


def _at_pointer(
    collection: str,
    path: str,
    value_type: ValueType,
    description: str,
    *codec: Callable[..., Value],
) -> PropertyDefinition:
    """Define a property that one pointer holds: of a node, a material, a light or a camera."""

    def build(scene: BabylonScene, index: int) -> BoundProperty | None:
        part = {LIGHTS: "Light", CAMERAS: "Camera"}.get(collection)
        owner = scene.part(index, part) if part else f"{collection}/{index}"
        return _stored(scene, f"{owner}/{path}", value_type, *codec)

    return PropertyDefinition(build, (f"{collection}/*/{path}",), description)


def _colour(collection: str, path: str, description: str, gamma: float = 1.0) -> PropertyDefinition:
    def power(colour: Vector, exponent: float) -> Vector:
        if exponent == 1.0:
            return colour[:3]
        # Rounded, so that a colour reads back as it was set.
        return tuple(float(f"{copysign(ieee.power(abs(x), exponent), x):.14g}") for x in colour[:3])

    def decode(held: Vector) -> Color3:
        return Color3(power(held, 1 / gamma))

    return _at_pointer(
        collection,
        path,
        COLOR3,
        description,
        decode,
        lambda new, old: (*power(new, gamma), *old[3:]),
    )


def _named(collection: str) -> dict[str, PropertyDefinition]:
    def definition(key: str) -> PropertyDefinition:
        return PropertyDefinition(
            lambda scene, i: _constant(STRING, scene.name_of(f"{collection}/{i}", key)),
            (),
            "Read only",
        )

    return {key: definition(key) for key in ("name", "id")}


def _parent(scene: BabylonScene, node: int) -> BoundProperty | None:
    parent = scene.model.nodes[node].parent
    return _constant(REF, None if parent is None else scene.refs[parent])


def _material(scene: BabylonScene, node: int) -> BoundProperty | None:
    found = scene.part(node, "Material")
    return _constant(REF, found and Ref(found))


def frames_of(scene: BabylonScene, group: str) -> tuple[float, float]:
    """Return the first and last frame of a scene's animation group. A stand-in lasts a second."""
    clip = scene.model.animations.get(group)
    return 0.0, FPS * (clip.max_time if clip else 1.0)


def _end(place: int) -> PropertyDefinition:
    return PropertyDefinition(
        lambda scene, i: _constant(FLOAT, frames_of(scene, f"{ANIMATIONS}/{i}")[place]),
        (),
        "Read only",
    )


def _is_playing(_scene: BabylonScene, index: int) -> BoundProperty:
    def get(state: State) -> bool:
        playback = state.table(PLAYBACKS).get(f"{ANIMATIONS}/{index}")
        return bool(playback and not playback.is_paused)

    return BoundProperty(BOOL, get)


ROTATION, BASE = (f"{NODES}/*/rotation",), "pbrMetallicRoughness/baseColorFactor"
PROPERTIES: dict[str, dict[str, PropertyDefinition]] = {
    NODES: {
        **_named(NODES),
        "parent": PropertyDefinition(_parent, (), "Read only"),
        "material": PropertyDefinition(_material, (), "Read only; the first, if there are several"),
        "physicsBody": PropertyDefinition(
            lambda scene, i: _constant(REF, body_reference(scene.model, i)),
            (),
            "Read only; its [rigid body](physics.md)",
        ),
        "position": PropertyDefinition(_position, (f"{NODES}/*/translation",), "Location"),
        "rotation": PropertyDefinition(
            lambda scene, i: _rotation(scene, i, True), ROTATION, "Rotation"
        ),
        "rotationQuaternion": PropertyDefinition(
            lambda scene, i: _rotation(scene, i, False), ROTATION, "Rotation"
        ),
        "scaling": _at_pointer(NODES, "scale", FLOAT3, "Scale"),
        "isVisible": _visibility(
            0, "Hides the object; with KHR_node_visibility, those below it too"
        ),
        "visibility": _visibility(1, "Hides it at 0"),
        "isPickable": _visibility(2, "Whether the pointer meets it"),
        "worldMatrixFromCache": _from_world_matrix(FLOAT4X4, lambda _, m: m, "Read only"),
        "absolutePosition": _from_world_matrix(FLOAT3, lambda _, m: m[12:15], "Read only"),
        "absoluteRotationQuaternion": _from_world_matrix(
            QUATERNION, lambda _, m: decompose(m)[1], "Read only"
        ),
        "absoluteScaling": _from_world_matrix(FLOAT3, lambda _, m: decompose(m)[2], "Read only"),
        "right": _direction(0, True),
        "up": _direction(4, False),
        "forward": _direction(8, True),
        "intensity": _at_pointer(LIGHTS, "intensity", FLOAT, "A light's power"),
        "diffuse": _colour(LIGHTS, "color", "A light's colour"),
        "range": _at_pointer(LIGHTS, "range", FLOAT, "A light's range"),
        "fov": _at_pointer(CAMERAS, "perspective/yfov", FLOAT, "A camera's field of view"),
        "minZ": _at_pointer(CAMERAS, "perspective/znear", FLOAT, "A camera's Clip Start"),
        "maxZ": _at_pointer(CAMERAS, "perspective/zfar", FLOAT, "A camera's Clip End"),
    },
    MATERIALS: {
        **_named(MATERIALS),
        "diffuseColor": _colour(MATERIALS, BASE, "Base Color, by a gamma of 2.2", GAMMA),
        "albedoColor": _colour(MATERIALS, BASE, "Base Color"),
        "emissiveColor": _colour(MATERIALS, "emissiveFactor", "Emission Color"),
        "alpha": _at_pointer(
            MATERIALS, BASE, FLOAT, "Alpha", lambda c: c[3], lambda a, c: (*c[:3], a)
        ),
        "metallic": _at_pointer(
            MATERIALS, "pbrMetallicRoughness/metallicFactor", FLOAT, "Metallic"
        ),
        "roughness": _at_pointer(
            MATERIALS, "pbrMetallicRoughness/roughnessFactor", FLOAT, "Roughness"
        ),
    },
    ANIMATIONS: {
        "name": _named(ANIMATIONS)["name"],
        "from": _end(0),
        "to": _end(1),
        "isPlaying": PropertyDefinition(_is_playing, (), "Read only"),
    },
}
"""The properties that paths can reach, by collection and by Babylon's name."""

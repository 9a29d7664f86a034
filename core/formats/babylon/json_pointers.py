"""glTF's JSON pointers as a Babylon graph uses them, through the JsonPointerParser block."""

import re
from collections.abc import Sequence

from ...diagnostics import quote
from ...runtime.state import State
from ...scene.model import NODES
from ...scene.properties import DerivedProperty
from ...scene_usage import INDEX
from ...values import BOOL, DYNAMIC, FLOAT, INT, REF, Value, as_int
from ...values import WIDTHS as GLTF_WIDTHS
from ..gltf.references import CAMERAS, LIGHTS, MATERIALS, OWNER
from .properties import BoundProperty
from .scene import BabylonScene
from .values import DEFAULTS, Color3, Color4, Quaternion, Ref, fit, socket_type, type_of

PARAMETER = re.compile(r"\{(\w+)}|\[(\w+)]", re.ASCII)
COLOUR = re.compile(r"([cC]olor|ColorFactor|emissiveFactor)$")
PROPERTY_NAMES = {
    f"{NODES}/translation": "position",
    f"{NODES}/rotation": "rotationQuaternion",
    f"{NODES}/scale": "scaling",
    f"{NODES}/extensions/KHR_node_visibility/visible": "isVisible",
    f"{MATERIALS}/pbrMetallicRoughness/baseColorFactor": "albedoColor",
    f"{MATERIALS}/pbrMetallicRoughness/metallicFactor": "metallic",
    f"{MATERIALS}/pbrMetallicRoughness/roughnessFactor": "roughness",
    f"{MATERIALS}/emissiveFactor": "emissiveColor",
    f"{LIGHTS}/color": "diffuse",
    f"{LIGHTS}/intensity": "intensity",
    f"{LIGHTS}/range": "range",
    f"{CAMERAS}/perspective/yfov": "fov",
    f"{CAMERAS}/perspective/znear": "minZ",
    f"{CAMERAS}/perspective/zfar": "maxZ",
}
"""Babylon's name for the property at a pointer, which is given without its index."""


class PointerPath(str):
    """A pointer that stands for the functions which get, set and animate its property.

    As a property path, it names the same property whatever the object is.
    """

    __slots__ = ()


def parameters_of(template: str) -> list[str]:
    """Return the names of a template's inputs. Raises ValueError if one is there twice."""
    matches = filter(None, map(PARAMETER.fullmatch, template.split("/")))
    names = [each[1] or each[2] for each in matches]
    if len(set(names)) < len(names):
        raise ValueError(f"{quote(template)} has an input twice")
    return names


def fill(template: str, arguments: Sequence[Value], unknown: str = "") -> str:
    """Return a template's pointer, with `unknown` for each argument that is no index."""
    remaining, keys = iter(arguments), template.split("/")
    for place, key in enumerate(keys):
        if PARAMETER.fullmatch(key):
            keys[place] = _index(next(remaining), place) or unknown
    return "/".join(keys)


def _index(argument: Value, place: int) -> str | None:
    if isinstance(argument, str):
        keys = argument.split("/")
        return keys[place] if place < len(keys) else keys[-1]
    index = as_int(argument)
    return None if index is None or index < 0 else str(index)


def owner_of(scene: BabylonScene, pointer: str) -> Ref | None:
    """Return the object that has the property at a pointer. A light or a camera is its node."""
    match = OWNER.match(pointer)
    if match is None or scene.model.find(pointer) is None:
        return None
    if kind := {LIGHTS: "Light", CAMERAS: "Camera"}.get(match[1]):
        return next((r for i, r in enumerate(scene.refs) if scene.part(i, kind) == match[0]), None)
    return Ref(match[0])


def property_name(pointer: str) -> str | None:
    """Return Babylon's name for the property at a pointer, if a path can reach that too."""
    return PROPERTY_NAMES.get("/".join(k for k in pointer.split("/") if not INDEX.fullmatch(k)))


def has_type(scene: BabylonScene, pointer: str, type_name: Value) -> bool:
    """Return whether the property at a pointer has the type that a block's `valueType` names."""
    found = scene.model.find(pointer)
    example = DEFAULTS.get(type_name) if isinstance(type_name, str) else None
    return found is not None and socket_type(type_of(example)) == found.type


def as_colour(pointer: str, value: Value) -> Value:
    """Return a property's value as a Color3 or Color4, if it is one."""
    is_colour = type(value) is tuple and COLOUR.search(pointer)
    return (Color3 if len(value) == 3 else Color4)(value) if is_colour else value


def pointer_property(scene: BabylonScene, pointer: str) -> BoundProperty | None:
    """Return the property at a pointer, or None. It has glTF's own values and axes."""
    found = scene.model.find(pointer)
    if found is None:
        return None
    if isinstance(found, DerivedProperty):
        read, type_ = found.read, found.type
        return BoundProperty(DYNAMIC, lambda s: _decoded(type_, read(s)), may_be_missing=True)
    slot, type_, is_rotation = found.slot, found.type, found.is_rotation

    def get(state: State) -> Value:
        return Quaternion(state.slots[slot]) if is_rotation else _decoded(type_, state.slots[slot])

    def put(state: State, given: Value) -> bool:
        if (value := _encoded(type_, given)) is not None:
            state.slots[slot] = value
        return value is not None

    return BoundProperty(DYNAMIC, get, put if found.mutable else None, slot)


def _decoded(type_: str, value: Value) -> Value:
    if type_ == REF:
        return Ref(value) if value else None
    return float(value) if type_ == INT and value is not None else value


def _encoded(type_: str, given: Value) -> Value:
    """Return a Babylon value as one of a glTF type, or None if it does not fit."""
    if type_ in (FLOAT, BOOL):
        return fit(type_, given)
    if type_ == INT:
        return as_int(given)
    if socket_type(type_of(given)) != type_:
        return None
    return tuple(given) if type_ in GLTF_WIDTHS else str(given)

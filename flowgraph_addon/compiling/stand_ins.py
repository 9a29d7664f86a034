"""The glTF that stands for Blender's own materials, lights, cameras and actions in an asset.

It only says which properties there are. Play and export read their values from the scene.
"""

from contextlib import suppress
from typing import Any

from ...core.formats.gltf.document import Json
from ..bindings.shader_sockets import MissingError, ShaderSockets

LIGHT_TYPES = {"POINT": "point", "SPOT": "spot", "SUN": "directional"}


def of(block: Any) -> Json:
    """Raises ValueError for what glTF cannot hold."""
    make = {"MATERIAL": _material, "LIGHT": _light, "CAMERA": _camera}.get(block.id_type)
    return {"name": block.name, **(make(block) if make else {})}


def alpha_mode(material: Any, may_fade: bool) -> str:
    """In glTF an opaque material ignores alpha, whereas in the other formats any `may_fade`."""
    shader = ShaderSockets(material, None)
    main = shader.find(type="BSDF_PRINCIPLED")
    alpha, fades = main and main.inputs["Alpha"], may_fade and not shader.find(type="EMISSION")
    return "BLEND" if alpha and (fades or alpha.is_linked or alpha.default_value < 1) else "OPAQUE"


def _material(material: Any) -> Json:
    shader = ShaderSockets(material, None)
    item: Json = {"pbrMetallicRoughness": {}}
    with suppress(MissingError):
        if shader.principled("Emission Strength").get() > 1:
            item["extensions"] = {"KHR_materials_emissive_strength": {}}
    return item


def _light(light: Any) -> Json:
    if light.type not in LIGHT_TYPES:
        raise ValueError("glTF has no area lights")
    return {"type": LIGHT_TYPES[light.type]} | ({"spot": {}} if light.type == "SPOT" else {})


def _camera(camera: Any) -> Json:
    clip = {"znear": camera.clip_start, "zfar": camera.clip_end}
    if camera.type == "ORTHO":
        half = camera.ortho_scale / 2
        return {"type": "orthographic", "orthographic": {"xmag": half, "ymag": half, **clip}}
    return {"type": "perspective", "perspective": {"yfov": camera.angle_y, **clip}}

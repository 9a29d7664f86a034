"""The glTF that stands for Blender's own materials, lights, cameras and actions in an asset.

It says which properties there are. Play and export read their values from the scene.
"""

from collections.abc import Collection, Iterable, Iterator
from math import atan

from bpy.types import ID, Camera, Light, Material, Scene

from ...core.formats.gltf.document import Json
from ...core.formats.gltf.properties import TEXTURE_TRANSFORM, TRANSFORM
from ...core.values import Value
from ..bindings import material_paths as known
from ..bindings.fields import Field
from ..bindings.lights_and_cameras import aspect_ratio, half_height
from ..bindings.shader_sockets import ShaderSockets
from ..bindings.texture_mappings import PointMapping, read_mapping

LIGHT_TYPES = {"POINT": "point", "SPOT": "spot", "SUN": "directional"}
EXTENSION_WEIGHTS = {
    "anisotropy": "Anisotropic",
    "clearcoat": "Coat Weight",
    "dispersion": "Dispersion",
    "iridescence": "Iridescence Factor",
    "sheen": "Sheen Weight",
    "transmission": "Transmission Weight",
    "volume": "Thickness",
}
"""The exporter writes each of these extensions unless its input is zero."""
VOLUME = (known.ATTENUATION_COLOUR, known.ATTENUATION_DISTANCE)
BLACK = (0.0, 0.0, 0.0, 1.0)
PathValue = tuple[str, Value]


def of(block: ID, scene: Scene) -> Json:
    """Return a light or a camera. Raises ValueError for what glTF cannot hold."""
    if isinstance(block, Light):
        return {"name": block.name, **_light(block)}
    if isinstance(block, Camera):
        return {"name": block.name, **_camera(block, scene)}
    return {"name": block.name}


def alpha_mode(material: Material, may_fade: bool) -> str:
    """Return the exporter's alpha mode. A material that `may_fade` blends unless it is clipped."""
    return ShaderSockets(material).alpha_mode(may_fade)


def material_json(material: Material, paths: Collection[str], fades: bool = False) -> Json:
    """Return a material as the exporter writes it, as far as the object model goes.

    Every texture has the index 0. The extensions that the relative pointers in `paths` name are
    there even if the exporter would leave them out. One that `fades` blends.
    """
    shader = ShaderSockets(material)
    item: Json = {"name": material.name, known.PBR: {}}
    if (mode := shader.alpha_mode(fades)) != "OPAQUE":
        item["alphaMode"] = mode
    extensions = _extensions(shader) | {
        path.split("/")[1].removeprefix("KHR_materials_")
        for path in paths
        if path.startswith("extensions/KHR_materials_")
    }
    prefixes = tuple(map(known.in_extension, sorted(extensions)))
    for prefix in prefixes:
        _owner(item, prefix)

    def is_written(path: str) -> bool:
        return not path.startswith("extensions/") or path.startswith(prefixes)

    values = dict(_colours(shader, fades))
    if known.EMISSIVE in paths and shader.input("Emission Color") and not shader.base_colour():
        values[known.BASE_COLOUR] = BLACK  # The exporter says so only while it emits.
    values.update(_factors(shader, filter(is_written, (*known.FACTORS, *VOLUME, known.CUTOFF))))
    for texture in filter(is_written, known.TEXTURES):
        values.update(_texture(shader, texture, paths))
    if (level := values.get(known.SPECULAR, 1.0)) > 1:
        tint = values[known.SPECULAR_COLOUR]
        values |= {known.SPECULAR: 1.0, known.SPECULAR_COLOUR: tuple(c * level for c in tint)}
    for path, value in values.items():
        key = path.rpartition("/")[2]
        _owner(item, path)[key] = list(value) if isinstance(value, tuple) else value
    return item


def _owner(item: Json, path: str) -> Json:
    """Return the object that holds a path's last key, making it if need be."""
    for key in path.split("/")[:-1]:
        item = item.setdefault(key, {})
    return item


def _extensions(shader: ShaderSockets) -> set[str]:
    """Return the extensions that the exporter writes, without KHR_materials_ in their names."""
    if shader.unlit_colour:
        return {"unlit"}
    found = {name for name, weight in EXTENSION_WEIGHTS.items() if not shader.is_off(weight)}
    for name, default in (("Specular IOR Level", 0.5), ("Specular Tint", (1, 1, 1))):
        factor = shader.factor(shader.input(name))
        if factor and not (factor.is_constant and factor.value == default):
            found.add("specular")
    ior = shader.factor(shader.input("IOR"))
    if found & {"specular", "transmission", "volume"} and ior and ior.value != 1.5:
        found.add("ior")
    return found


def _colours(shader: ShaderSockets, fades: bool) -> Iterator[PathValue]:
    """Yield the base colour and the emission, and what a material without nodes has."""
    material = shader.material
    if shader.tree is None:
        yield known.BASE_COLOUR, (*Field(material, "diffuse_color").get()[:3], 1.0)
        yield known.METALLIC, material.metallic
        yield known.ROUGHNESS, material.roughness
        return
    if shader.unlit_colour:  # What the exporter gives viewers that lack the extension.
        yield known.METALLIC, 0.0
        yield known.ROUGHNESS, 0.9
    colour, power = (shader.factor(shader.input(f"Emission {n}")) for n in ("Color", "Strength"))
    emitted = tuple(c * power.value for c in colour.value) if colour and power else (0.0,) * 3
    strength = max(1.0, *emitted)
    yield known.EMISSIVE, tuple(c / strength for c in emitted)
    if strength > 1:
        yield known.EMISSIVE_STRENGTH, strength
    if shader.has_base_colour and (base := shader.base_colour()):
        alpha = shader.alpha(fades)
        opacity = 1.0 if alpha is None else 1 - alpha.value if alpha.is_inverted else alpha.value
        rgb = (min(max(c, 0.0), 1.0) for c in base.value)
        yield known.BASE_COLOUR, (*rgb, opacity)
    elif any(emitted):
        yield known.BASE_COLOUR, BLACK


def _factors(shader: ShaderSockets, paths: Iterable[str]) -> Iterator[PathValue]:
    for path in paths:
        input_, scale = shader.property_input(path)
        factor = shader.factor(input_)
        if factor is None or (path == known.SHEEN_COLOUR and shader.is_off("Sheen Weight")):
            continue
        if path == known.ATTENUATION_DISTANCE:
            if factor.value:
                yield path, 1 / factor.value
        elif scale == 1:
            yield path, factor.value
        elif factor.holder or factor.is_constant:
            yield path, factor.value / scale


def _texture(shader: ShaderSockets, texture: str, paths: Collection[str]) -> Iterator[PathValue]:
    if not (images := shader.images(texture)):
        return
    if shader.unlit_colour:  # The exporter then wants an image in every input, or writes none.
        inputs = filter(None, map(shader.input, known.TEXTURES[texture]))
        if not all(shader.graph.nearest(each, "TEX_IMAGE") for each in inputs):
            return
    yield f"{texture}/index", 0
    scales = (*known.NORMAL_SCALES, known.OCCLUSION)
    yield from _factors(shader, (path for path in scales if path.startswith(f"{texture}/")))
    mapping, transform = read_mapping(shader.graph, images[0]), f"{texture}/{TRANSFORM}/"
    if mapping != PointMapping() or any(path.startswith(transform) for path in paths):
        for name, value in zip(TEXTURE_TRANSFORM, mapping.to_gltf(), strict=True):
            yield transform + name, value


def _light(light: Light) -> Json:
    if light.type not in LIGHT_TYPES:
        raise ValueError("glTF has no area lights")
    return {"type": LIGHT_TYPES[light.type]} | ({"spot": {}} if light.type == "SPOT" else {})


def _camera(camera: Camera, scene: Scene) -> Json:
    clip = {"znear": camera.clip_start, "zfar": camera.clip_end}
    if camera.type == "ORTHO":
        half, aspect = camera.ortho_scale / 2, aspect_ratio(scene)
        extent = {"xmag": half * min(aspect, 1), "ymag": half / max(aspect, 1)}
        return {"type": "orthographic", "orthographic": extent | clip}
    angle = 2 * atan(half_height(camera, scene) / camera.lens)
    return {"type": "perspective", "perspective": {"yfov": angle, **clip}}

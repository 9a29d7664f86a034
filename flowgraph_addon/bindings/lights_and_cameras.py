"""Bindings for lights and cameras. The importer copies one for each node that uses it."""

from collections.abc import Callable
from math import atan, pi
from operator import mul
from typing import Any

import bpy
from bpy.types import Camera, Light, Scene

from ...core.formats.gltf.references import CAMERAS, LIGHTS
from ...core.maths.ieee import divide, tan
from .binding import Binding, BindingContext, BindingRule
from .fields import Field

LUMENS_PER_WATT = 683
FARTHEST = 1e12
Build = Callable[..., Binding]
"""Takes a BindingContext, the data-block and the rule's pointers."""


def _rule(collection: str, paths: tuple[str, ...], shown_as: str, build: Build) -> BindingRule:
    """Return a rule that binds some pointers of a light or camera to each of its data-blocks."""
    pointers = tuple(f"{collection}/{{}}/{path}" for path in paths)

    def each(bound: BindingContext, index: int) -> list[Binding]:
        blocks = bound.members(collection, index)
        return [build(bound, block, *(p.format(index) for p in pointers)) for block in blocks]

    return BindingRule(pointers, shown_as, each)


def _light(paths: tuple[str, ...], shown_as: str, build: Build) -> BindingRule:
    return _rule(LIGHTS, paths, shown_as, build)


def _camera(paths: tuple[str, ...], shown_as: str, build: Build) -> BindingRule:
    return _rule(CAMERAS, paths, shown_as, build)


def _emission(light: Any, name: str, default: Any) -> Any:
    """Return the value of an input of a light's Emission node, which only Cycles multiplies by."""
    scene, tree = bpy.context.scene, light.node_tree
    is_cycles = scene and str(scene.render.engine) == "CYCLES"
    if not (tree and is_cycles and (bpy.app.version >= (5, 0, 0) or light.use_nodes)):
        return default
    output = tree.get_output_node("CYCLES")
    for link in output.inputs["Surface"].links if output else ():
        if link.from_node.type == "EMISSION" and not link.from_node.inputs[name].is_linked:
            return link.from_node.inputs[name].default_value
    return default


def _colour(bound: BindingContext, light: Light, pointer: str) -> Binding:
    """Bind the colour that a light has after its Emission node, and its Temperature since 4.5."""
    is_tinted = getattr(light, "use_temperature", False)
    tint = Field(light, "temperature_color").get() if is_tinted else (1.0, 1.0, 1.0)
    tint = tuple(map(mul, tint, _emission(light, "Color", (1.0, 1.0, 1.0))))
    return bound.bind(
        [pointer],
        [Field(light, "color")],
        lambda colour: [tuple(c / t if t else 0.0 for c, t in zip(colour, tint, strict=True))],
        lambda held, _: [tuple(map(mul, held, tint))],
    )


def power_per_intensity(light: Light, mode: str) -> float:
    """Return a light's Power or Strength for a glTF intensity of 1, in a Lighting Mode."""
    spread = 1.0 if light.type == "SUN" or mode == "RAW" else 4 * pi
    gain: float = 2 ** getattr(light, "exposure", 0.0) * (_emission(light, "Strength", 1) or 1)
    if not getattr(light, "normalize", True):
        gain *= light.area()
    return spread / gain / (LUMENS_PER_WATT if mode == "SPEC" else 1)


def _intensity(bound: BindingContext, light: Light, pointer: str) -> Binding:
    factor = power_per_intensity(light, bound.map.lighting)
    if (exposure := getattr(light, "exposure", None)) is None:  # Before Blender 4.5.
        return bound.scaled(pointer, Field(light, "energy"), factor)
    return bound.bind(
        [pointer],
        [Field(light, "energy"), Field(light, "exposure")],
        lambda intensity: [intensity * factor, exposure],
        lambda power, stops, _: [power * 2 ** (stops - exposure) / factor],
    )


def _cone(bound: BindingContext, light: Light, *pointers: str) -> Binding:
    """Bind a spot light's inner and outer cone angles to Spot Size and Blend."""
    return bound.bind(
        pointers,
        [Field(light, "spot_size"), Field(light, "spot_blend")],
        lambda inner, outer: [2 * outer, 1 - inner / outer if outer else 0.0],
        lambda size, blend, *_: [(1 - blend) * size / 2, size / 2],
    )


def aspect_ratio(scene: Scene) -> float:
    """Return the width of a scene's pictures over their height."""
    own = scene.render
    return own.resolution_x * own.pixel_aspect_x / (own.resolution_y * own.pixel_aspect_y)


def half_height(camera: Camera, scene: Scene) -> float:
    """Return half the height of the part of a camera's sensor that a scene's pictures cover."""
    if camera.sensor_fit == "VERTICAL":
        return camera.sensor_height / 2
    aspect = aspect_ratio(scene)
    return camera.sensor_width / 2 / (max(aspect, 1) if camera.sensor_fit == "AUTO" else aspect)


def _field_of_view(bound: BindingContext, camera: Camera, pointer: str) -> Binding:
    """Bind a camera's vertical field of view to its Focal Length."""
    half = half_height(camera, bound.scene)
    return bound.bind(
        [pointer],
        [Field(camera, "lens")],
        lambda angle: [divide(half, tan(angle / 2))],
        lambda lens, _: [2 * atan(half / lens)],
    )


def _extent(bound: BindingContext, camera: Camera, *pointers: str) -> Binding:
    """Bind the larger of an orthographic camera's magnifications to its Orthographic Scale."""
    return bound.bind(
        pointers,
        [Field(camera, "ortho_scale")],
        lambda x, y: [2 * max(x, y)],
        lambda scale, x, y: [divide(scale * side, 2 * max(x, y)) for side in (x, y)],
    )


def _near(bound: BindingContext, camera: Camera, pointer: str) -> Binding:
    return bound.scaled(pointer, Field(camera, "clip_start"))


def _far(bound: BindingContext, camera: Camera, pointer: str) -> Binding:
    fields = [Field(camera, "clip_end")]
    return bound.bind([pointer], fields, lambda far: [min(far, FARTHEST)], lambda held, _: [held])


RULES = [
    _light(("color",), "Color of the light", _colour),
    _light(("intensity",), "Power or Strength, in the import's Lighting Mode", _intensity),
    _light(("spot/innerConeAngle", "spot/outerConeAngle"), "Spot Size and Blend", _cone),
    _camera(("perspective/yfov",), "Focal Length", _field_of_view),
    _camera(
        ("orthographic/xmag", "orthographic/ymag"), "Orthographic Scale, by the larger", _extent
    ),
    *(_camera((f"{kind}/znear",), "Clip Start", _near) for kind in ("perspective", "orthographic")),
    *(_camera((f"{kind}/zfar",), "Clip End", _far) for kind in ("perspective", "orthographic")),
]

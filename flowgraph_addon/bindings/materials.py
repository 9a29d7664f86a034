"""Bindings for materials. The importer makes a second copy of one for vertex colours."""

from collections.abc import Callable, Iterator
from math import inf, tau
from typing import Any

from ...core.formats.gltf.properties import TEXTURE_TRANSFORM, TRANSFORM
from ...core.maths.ieee import cos, divide, sin
from ...core.values import Value
from .binding import Binding, BindingContext, BindingRule
from .fields import Field
from .shader_sockets import MissingError, ShaderSockets

Build = Callable[..., Iterator[Binding]]
"""Takes a Site, a Shader and the row's pointers."""
PBR = "pbrMetallicRoughness"
BASE_COLOUR, CUTOFF = f"{PBR}/baseColorFactor", "alphaCutoff"


def _row(paths: tuple[str, ...], shown_as: str, build: Build) -> BindingRule:
    pointers = tuple(f"/materials/{{}}/{path}" for path in paths)

    def each(bound: BindingContext, index: int) -> list[Binding] | None:
        own = [p.format(index) for p in pointers]
        bindings: list[Binding] = []
        is_complete = True
        for material, alpha_mode in bound.materials(index):
            try:
                bindings.extend(build(bound, ShaderSockets(material, alpha_mode), *own))
            except MissingError:
                is_complete = False
        return bindings if bindings or is_complete else None

    return BindingRule(pointers, shown_as, each)


def _in(extension: str, *names: str) -> tuple[str, ...]:
    return tuple(f"extensions/KHR_materials_{extension}/{name}" for name in names)


def _colour(bound: BindingContext, pointer: str, field: Field) -> Binding:
    """The RGB part of a colour of three or four components."""
    return bound.bind(
        [pointer], [field], lambda c: [(*c[:3], 1.0)], lambda held, old: [(*held[:3], *old[3:])]
    )


def _factor(paths: tuple[str, ...], label: str, socket: str, scale: float = 1.0) -> BindingRule:
    def build(bound: BindingContext, shader: ShaderSockets, pointer: str) -> Iterator[Binding]:
        field = shader.factor(label, socket)
        is_colour = isinstance(field.get(), tuple)
        yield _colour(bound, pointer, field) if is_colour else bound.scaled(pointer, field, scale)

    return _row(paths, socket, build)


def _base_colour(bound: BindingContext, shader: ShaderSockets, colour: str) -> Iterator[Binding]:
    unlit, mixed = shader.find(type="EMISSION"), shader.find(label="Color Factor")
    if unlit and not mixed:
        yield _colour(bound, colour, shader.input(unlit, "Color"))
    else:
        yield _colour(bound, colour, shader.factor("Color Factor", "Base Color"))
    if not mixed:
        yield bound.bind([colour], [Field(shader.material, "diffuse_color")], lambda c: [c])
    if shader.alpha_mode != "OPAQUE":
        yield _alpha(bound, shader, colour.removesuffix(BASE_COLOUR))


def _alpha(bound: BindingContext, shader: ShaderSockets, material: str) -> Binding:
    colour, multiplied = material + BASE_COLOUR, shader.find(label="Alpha Factor")
    if shader.find(type="EMISSION") and not multiplied:
        output = shader.find(type="OUTPUT_MATERIAL")
        alpha = shader.input(shader.upstream(output, 0, "MIX_SHADER"), 0)
    else:
        alpha = shader.factor("Alpha Factor", "Alpha")
    if shader.alpha_mode == "MASK" and not multiplied:
        pointers = {colour: (1.0,) * 4, material + CUTOFF: None}
        return bound.bind(pointers, [alpha], lambda c, cutoff: [float(c[3] >= cutoff)])
    return bound.bind([colour], [alpha], lambda c: [c[3]], lambda held, old: [(*old[:3], held)])


def _cutoff(bound: BindingContext, shader: ShaderSockets, cutoff: str) -> Iterator[Binding]:
    if clip := shader.find(operation="LESS_THAN"):
        yield bound.scaled(cutoff, shader.input(clip, 1))
    elif shader.alpha_mode == "MASK":
        yield _alpha(bound, shader, cutoff.removesuffix(CUTOFF))


def _emission(
    bound: BindingContext, shader: ShaderSockets, factor: str, strength: str
) -> Iterator[Binding]:
    def encode(colour: Value, power: float) -> list[Any]:
        # As the importer does, a grey goes into the strength.
        is_grey = colour[0] == colour[1] == colour[2]
        return [(1.0,) * 4, power * colour[0]] if is_grey else [(*colour, 1.0), power]

    def decode(colour: Any, power: float, _colour: Value, old_power: float) -> list[Value]:
        if strength in bound.model.stored and (
            colour[:3] != (1, 1, 1) or power > 1.001 * (old_power or 1)
        ):
            return [colour[:3], power]
        return [tuple(c * power / (old_power or 1.0) for c in colour[:3]), old_power or 1.0]

    pointers = {factor: None, strength: 1.0}
    power = shader.principled("Emission Strength")
    try:
        colour = shader.factor("Emissive Factor", "Emission Color")
    except MissingError:  # A texture with a grey factor that the graph does not change.
        yield bound.bind(pointers, [power], lambda c, s: [c[0] * s])
    else:
        yield bound.bind(pointers, [colour, power], encode, decode)


def _normal_scale(socket: str) -> Build:
    def build(bound: BindingContext, shader: ShaderSockets, pointer: str) -> Iterator[Binding]:
        node = shader.upstream(shader.find(type="BSDF_PRINCIPLED"), socket, "NORMAL_MAP")
        yield bound.scaled(pointer, shader.input(node, "Strength"))

    return build


def _occlusion(bound: BindingContext, shader: ShaderSockets, pointer: str) -> Iterator[Binding]:
    yield bound.scaled(pointer, shader.input(shader.find(label="Occlusion Strength"), 0))


def _anisotropy_rotation(
    bound: BindingContext, shader: ShaderSockets, pointer: str
) -> Iterator[Binding]:
    if node := shader.find(label="Anisotropy rotation"):
        yield bound.scaled(pointer, shader.input(node, 1))
    else:
        yield bound.scaled(pointer, shader.principled("Anisotropic Rotation"), 1 / tau)


def _transmission(bound: BindingContext, shader: ShaderSockets, pointer: str) -> Iterator[Binding]:
    yield bound.scaled(pointer, shader.factor("Transmission Factor", "Transmission Weight"))
    yield bound.bind(
        [pointer], [Field(shader.material, "use_raytrace_refraction")], lambda x: [x > 0]
    )


def _volume(
    bound: BindingContext, shader: ShaderSockets, thickness: str, distance: str, colour: str
) -> Iterator[Binding]:
    node = shader.find(type="VOLUME_ABSORPTION")
    yield _colour(bound, colour, shader.input(node, 0))
    yield bound.bind(
        [thickness, distance],
        [shader.input(node, 1)],
        lambda thick, far: [divide(1.0, far) if thick else 0.0],
        lambda density, thick, _: [thick, 1 / density if density else inf],
    )
    yield bound.scaled(thickness, shader.factor("Thickness Factor", "Thickness"))


def _film(name: str, label: str, socket: str) -> BindingRule:
    def build(bound: BindingContext, shader: ShaderSockets, pointer: str) -> Iterator[Binding]:
        # Where the importer knows no iridescence, a thin film would appear out of nowhere.
        group = shader.find(type="GROUP")
        if not (group and "Iridescence Factor" in group.inputs):
            raise MissingError(socket)
        yield bound.scaled(pointer, shader.labelled_value(label) or shader.factor(label, socket))

    return _row(_in("iridescence", f"iridescence{name}"), socket, build)


def _texture_transform(texture: str, label: str) -> BindingRule:
    def encode(offset: Value, angle: float, scale: Value) -> list[Any]:
        # Blender's V axis runs the other way.
        location = (offset[0] + scale[1] * sin(angle), 1 - offset[1] - scale[1] * cos(angle), 0.0)
        return [location, (0.0, 0.0, angle), (*scale, 1.0)]

    def decode(location: Any, turn: Any, scale: Any, *_: Value) -> list[Value]:
        angle, height = turn[2], scale[1]
        offset = (location[0] - height * sin(angle), 1 - location[1] - height * cos(angle))
        return [offset, angle, scale[:2]]

    def build(bound: BindingContext, shader: ShaderSockets, *pointers: str) -> Iterator[Binding]:
        node = shader.upstream(shader.find(label=label, type="TEX_IMAGE"), 0, "MAPPING")
        fields = [shader.input(node, name) for name in ("Location", "Rotation", "Scale")]
        yield bound.bind(pointers, fields, encode, decode)

    paths = tuple(f"{texture}/{TRANSFORM}/{name}" for name in TEXTURE_TRANSFORM)
    return _row(paths, f"Mapping node of the {label} texture", build)


TEXTURES = {
    f"{PBR}/baseColorTexture": "BASE COLOR",
    f"{PBR}/metallicRoughnessTexture": "METALLIC ROUGHNESS",
    "emissiveTexture": "EMISSIVE",
    "normalTexture": "NORMAL MAP",
    "occlusionTexture": "OCCLUSION",
    **{
        _in(extension, f"{name}Texture")[0]: label
        for extension, name, label in (
            ("anisotropy", "anisotropy", "ANISOTROPY"),
            ("clearcoat", "clearcoat", "CLEARCOAT"),
            ("clearcoat", "clearcoatRoughness", "CLEARCOAT ROUGHNESS"),
            ("clearcoat", "clearcoatNormal", "CLEARCOAT NORMAL"),
            ("iridescence", "iridescence", "IRIDESCENCE"),
            ("iridescence", "iridescenceThickness", "IRIDESCENCE THICKNESS"),
            ("sheen", "sheenColor", "SHEEN COLOR"),
            ("sheen", "sheenRoughness", "SHEEN ROUGHNESS"),
            ("specular", "specular", "SPECULAR"),
            ("specular", "specularColor", "SPECULAR COLOR"),
            ("transmission", "transmission", "TRANSMISSION"),
            ("volume", "thickness", "THICKNESS"),
        )
    },
}

RULES = [
    _row((BASE_COLOUR,), "Base Color; Alpha, by the alpha mode; the viewport colour", _base_colour),
    _row((CUTOFF,), "Alpha Clip threshold", _cutoff),
    _factor((f"{PBR}/metallicFactor",), "Metallic Factor", "Metallic"),
    _factor((f"{PBR}/roughnessFactor",), "Roughness Factor", "Roughness"),
    _row(
        ("emissiveFactor", *_in("emissive_strength", "emissiveStrength")),
        "Emission Color and Strength",
        _emission,
    ),
    _row(("normalTexture/scale",), "Normal Map strength", _normal_scale("Normal")),
    _row(("occlusionTexture/strength",), "Occlusion Strength, which only export uses", _occlusion),
    _factor(_in("anisotropy", "anisotropyStrength"), "Anisotropy strength", "Anisotropic"),
    _row(_in("anisotropy", "anisotropyRotation"), "Anisotropic Rotation", _anisotropy_rotation),
    _factor(_in("clearcoat", "clearcoatFactor"), "Clearcoat Factor", "Coat Weight"),
    _factor(
        _in("clearcoat", "clearcoatRoughnessFactor"), "Clearcoat Roughness Factor", "Coat Roughness"
    ),
    _row(
        _in("clearcoat", "clearcoatNormalTexture/scale"),
        "Strength of the coat's Normal Map",
        _normal_scale("Coat Normal"),
    ),
    _factor(_in("dispersion", "dispersion"), "Dispersion", "Dispersion"),
    _factor(_in("ior", "ior"), "IOR", "IOR"),
    _film("Factor", "Iridescence Factor", "Iridescence Factor"),
    _film("Ior", "Thin Film IOR", "Thin Film IOR"),
    _film("ThicknessMinimum", "Iridescence Thickness Minimum", "Iridescence Thickness Minimum"),
    _film("ThicknessMaximum", "Iridescence Thickness Maximum", "Thin Film Thickness"),
    _factor(_in("sheen", "sheenColorFactor"), "Sheen Color Factor", "Sheen Tint"),
    _factor(_in("sheen", "sheenRoughnessFactor"), "Sheen Roughness Factor", "Sheen Roughness"),
    _factor(_in("specular", "specularFactor"), "Specular Factor", "Specular IOR Level", 0.5),
    _factor(_in("specular", "specularColorFactor"), "Specular Color Factor", "Specular Tint"),
    _row(_in("transmission", "transmissionFactor"), "Transmission Weight", _transmission),
    _row(
        _in("volume", "thicknessFactor", "attenuationDistance", "attenuationColor"),
        "Volume Absorption, and Thickness",
        _volume,
    ),
    *(_texture_transform(texture, label) for texture, label in TEXTURES.items()),
]

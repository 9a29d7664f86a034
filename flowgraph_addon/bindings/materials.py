"""Bindings for materials. The importer makes a second copy of one for vertex colours."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from math import inf, isclose
from typing import NamedTuple

from ...core.formats.gltf.properties import TEXTURE_TRANSFORM, TRANSFORM
from ...core.maths.ieee import divide
from ...core.values import Value
from . import material_paths as paths
from .binding import Binding, BindingContext, BindingRule
from .fields import Field, OutlinerEye
from .shader_factors import ShaderFactor
from .shader_formulas import ShaderFormula
from .shader_sockets import ShaderSockets
from .texture_mappings import PointMapping, mapping_holders

WITHOUT_NODES = {paths.METALLIC: "metallic", paths.ROUGHNESS: "roughness"}
IMPORTED_TINT = "Color Factor"
"""The label of the importer's multiplication. With it, the importer sets no viewport colour."""


class NoSocketError(LookupError):
    """The material has no socket that holds a property and nothing else."""


class MaterialContext(NamedTuple):
    """One Blender material that shows a glTF material."""

    bound: BindingContext
    shader: ShaderSockets
    alpha_mode: str
    prefix: str
    """What makes a relative pointer whole."""
    formulas: dict[Field | OutlinerEye, ShaderFormula]
    """By the field that stands for it, each factor that is computed, and so can only be read."""

    def field(self, factor: ShaderFactor | None) -> Field:
        if factor and factor.holder and (not self.bound.is_written or factor.is_writable):
            return self.shader.field(factor.holder)
        if not factor or self.bound.is_written or not (formula := self.shader.formula(factor)):
            raise NoSocketError
        self.formulas[field := self.shader.field(factor.input)] = formula
        return field

    def with_formulas(self, binding: Binding) -> Binding:
        """Return a binding that reads the constants from which its fields are computed."""
        formulas, decode = [self.formulas.get(each) for each in binding.fields], binding.decode
        if not (decode and any(formulas)):
            return binding
        fields: list[Field | OutlinerEye] = []
        for field, formula in zip(binding.fields, formulas, strict=True):
            fields += map(self.shader.field, formula.holders) if formula else [field]

        def computed(*both: Value) -> Sequence[Value]:
            given = iter(both)
            held = [each.compute(given).tolist() if each else next(given) for each in formulas]
            return decode(*(tuple(e) if isinstance(e, list) else e for e in held), *given)

        return Binding(binding.slots, tuple(fields), lambda *_: [e.get() for e in fields], computed)

    def property_field(self, path: str) -> Field:
        return self.field(self.shader.factor(self.shader.property_input(path)[0]))


Build = Callable[..., Iterator[Binding]]
"""Takes a MaterialContext and the row's relative pointers."""


def _row(own: tuple[str, ...], shown_as: str, build: Build) -> BindingRule:
    def each(bound: BindingContext, index: int) -> list[Binding] | None:
        bindings: list[Binding] = []
        is_complete = True
        for material, alpha_mode in bound.materials(index):
            shader, prefix = ShaderSockets(material), f"/materials/{index}/"
            context = MaterialContext(bound, shader, shader.shown_mode(alpha_mode), prefix, {})
            try:
                built: Iterator[Binding] = map(context.with_formulas, build(context, *own))
                is_own = material not in bound.tinted_copies.get(index, ())
                bindings.extend(built if is_own else map(_without_reading, built))
            except NoSocketError:
                is_complete = False
            for other in shader.for_other_shaders():
                with suppress(NoSocketError):
                    built = build(context._replace(shader=other), *own)
                    bindings.extend(map(_without_reading, built))
        return bindings if bindings or is_complete else None

    return BindingRule(tuple(f"/materials/{{}}/{path}" for path in own), shown_as, each)


def _without_reading(binding: Binding) -> Binding:
    return Binding(binding.slots, binding.fields, binding.encode, None)


def _factor(context: MaterialContext, path: str) -> Iterator[Binding]:
    bound, shader, pointer = context.bound, context.shader, context.prefix + path
    if shader.tree is None and path in WITHOUT_NODES:
        yield bound.scaled(pointer, Field(shader.material, WITHOUT_NODES[path]))
        return
    if "sheen" in path and shader.is_off("Sheen Weight"):
        raise NoSocketError
    input_, scale = shader.property_input(path)
    field = context.field(shader.factor(input_))
    if isinstance(field.get(), tuple):
        yield bound.bind([pointer], [field], lambda c: [(*c, 1.0)], lambda held, _: [held[:3]])
    else:
        yield bound.scaled(pointer, field, scale)


def _base_colour(context: MaterialContext, path: str) -> Iterator[Binding]:
    def decode(held: Value, old: Value) -> list[Value]:
        return [(*(min(max(c, 0.0), 1.0) for c in held[:3]), old[3])]

    bound, shader, pointer = context.bound, context.shader, context.prefix + path
    viewport = Field(shader.material, "diffuse_color")
    if shader.tree is None:
        yield bound.bind([pointer], [viewport], lambda c: [(*c[:3], 1.0)], decode)
        return
    factor = shader.base_colour()
    # A colour that has no factor does not keep the alpha from being read.
    if bound.is_written or (factor and shader.formula(factor)):
        yield bound.bind(
            [pointer],
            [context.field(factor)],
            lambda c: [(*c[:3], 1.0)],
            decode if shader.has_base_colour else None,
        )
    if not (factor and factor.operands and factor.operands[0].node.label == IMPORTED_TINT):
        yield bound.bind([pointer], [viewport], lambda c: [c])
    if context.alpha_mode != "OPAQUE":
        yield _alpha(context)


def _alpha(context: MaterialContext) -> Binding:
    bound, shader, colour = context.bound, context.shader, context.prefix + paths.BASE_COLOUR
    factor = shader.alpha(context.alpha_mode == "BLEND")
    alpha = context.field(factor)
    if context.alpha_mode == "MASK" and not shader.clip:
        pointers = {colour: (1.0,) * 4, context.prefix + paths.CUTOFF: 0.5}
        return bound.bind(pointers, [alpha], lambda c, cutoff: [float(c[3] >= cutoff)])

    def convert(share: float) -> float:
        return 1 - share if factor and factor.is_inverted else share

    decode = (lambda held, old: [(*old[:3], convert(held))]) if shader.has_base_colour else None
    return bound.bind([colour], [alpha], lambda c: [convert(c[3])], decode)


def _cutoff(context: MaterialContext, path: str) -> Iterator[Binding]:
    if context.shader.clip:
        yield from _factor(context, path)
    elif context.alpha_mode == "MASK":
        yield _alpha(context)


def _emission(context: MaterialContext, factor: str, strength: str) -> Iterator[Binding]:
    def encode(colour: Value, power: float) -> list[Value]:
        # As the importer does, a grey goes into the strength.
        is_grey = colour[0] == colour[1] == colour[2]
        return [(1.0,) * 4, power * colour[0]] if is_grey else [(*colour, 1.0), power]

    def decode(colour: Value, power: float, old_colour: Value, old_power: float) -> list[Value]:
        emitted = [c * power for c in colour[:3]]
        pairs = zip(emitted, old_colour, strict=True)
        if all(isclose(new, old * old_power, rel_tol=1e-6) for new, old in pairs):
            return [old_colour, old_power]
        # The exporter's strength is the least that keeps the factor within one. A strength that
        # the asset already has is a number that its graph counts on, so it keeps its meaning.
        new_power = old_power or 1.0
        if context.prefix + strength in bound.model.stored:
            if old_power != 1 and colour[:3] != (1, 1, 1) and max(colour[:3]) <= 1:
                return [colour[:3], power]
            new_power = max(new_power, *emitted)
        return [tuple(c / new_power for c in emitted), new_power]

    bound, shader = context.bound, context.shader
    pointers = {context.prefix + factor: None, context.prefix + strength: 1.0}
    power = context.field(shader.factor(shader.input("Emission Strength")))
    colour = shader.factor(shader.input("Emission Color"))
    if colour and not colour.holder and not colour.is_constant:
        # A texture with a grey factor, of which the graph changes only the strength.
        yield bound.bind(
            pointers, [power], lambda c, s: [c[0] * s], lambda *held: decode((1.0,) * 4, *held)
        )
    else:
        yield bound.bind(pointers, [context.field(colour), power], encode, decode)


def _specular(context: MaterialContext, path: str) -> Iterator[Binding]:
    """The exporter moves a level above glTF's greatest into the colour."""

    def decode(level: float, tint: Value, *_: Value) -> list[Value]:
        return [min(2 * level, 1.0), tuple(c * max(2 * level, 1.0) for c in tint[:3])]

    shader, both = context.shader, (paths.SPECULAR, paths.SPECULAR_COLOUR)
    factors = [shader.factor(shader.property_input(each)[0]) for each in both]
    if not all(each and each.is_writable for each in factors):
        yield from _factor(context, path)
        return
    yield context.bound.bind(
        [context.prefix + each for each in both],
        [context.field(each) for each in factors],
        lambda level, tint: [level / 2, (*tint, 1.0)],
        decode,
    )


def _transmission(context: MaterialContext, path: str) -> Iterator[Binding]:
    yield from _factor(context, path)
    refraction = Field(context.shader.material, "use_raytrace_refraction")
    yield context.bound.bind([context.prefix + path], [refraction], lambda x: [x > 0])


def _volume(
    context: MaterialContext, thickness: str, distance: str, colour: str
) -> Iterator[Binding]:
    yield from _factor(context, colour)
    yield context.bound.bind(
        [context.prefix + thickness, context.prefix + distance],
        [context.property_field(distance)],
        lambda thick, far: [divide(1.0, far) if thick else 0.0],
        lambda density, thick, _: [thick, 1 / density if density else inf],
    )
    yield from _factor(context, thickness)


def _texture_transform(texture: str) -> BindingRule:
    def decode(location: Value, rotation: Value, scale: Value, *_: Value) -> list[Value]:
        return PointMapping(location, rotation, scale).to_gltf()

    def build(context: MaterialContext, *own: str) -> Iterator[Binding]:
        shader, pointers = context.shader, [context.prefix + path for path in own]
        if not (images := shader.images(texture)):
            raise NoSocketError
        for image in images:
            if not (holders := mapping_holders(shader.graph, image, context.bound.is_written)):
                raise NoSocketError
            # Of the images that the exporter packs into one texture, the first gives the transform.
            yield context.bound.bind(
                pointers,
                [shader.field(each) for each in holders],
                PointMapping.from_gltf,
                decode if image is images[0] else None,
            )

    own = tuple(f"{texture}/{TRANSFORM}/{name}" for name in TEXTURE_TRANSFORM)
    return _row(own, f"Mapping of the image for {' and '.join(paths.TEXTURES[texture])}", build)


BUILDS: dict[str, Build] = {
    paths.SPECULAR: _specular,
    paths.SPECULAR_COLOUR: _specular,
    paths.TRANSMISSION: _transmission,
}

RULES = [
    _row(
        (paths.BASE_COLOUR,),
        "Base Color; Alpha, by the alpha mode; the viewport colour",
        _base_colour,
    ),
    _row((paths.CUTOFF,), "Alpha Clip threshold", _cutoff),
    _row((paths.EMISSIVE, paths.EMISSIVE_STRENGTH), "Emission Color and Strength", _emission),
    *(
        _row((path,), f"Strength of the Normal Map for {name}", _factor)
        for path, name in paths.NORMAL_SCALES.items()
    ),
    _row((paths.OCCLUSION,), "Occlusion Strength, which only export uses", _factor),
    *(
        _row((path,), input_.name, BUILDS.get(path, _factor))
        for path, input_ in paths.FACTORS.items()
        if path != paths.THICKNESS
    ),
    _row(
        (paths.THICKNESS, paths.ATTENUATION_DISTANCE, paths.ATTENUATION_COLOUR),
        "Volume Absorption, and Thickness",
        _volume,
    ),
    *map(_texture_transform, paths.TEXTURES),
]

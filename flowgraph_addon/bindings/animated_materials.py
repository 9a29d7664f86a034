"""Finds the glTF properties of a material that keyframes or drivers change."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from bpy.types import Material

from ...core.formats.gltf.properties import TEXTURE_TRANSFORM, TRANSFORM
from . import fcurves
from . import material_paths as known
from .shader_factors import ShaderFactor
from .shader_graph import ShaderSocket, tree_of
from .shader_sockets import ShaderSockets
from .texture_mappings import mapping_holders


class MaterialAnimation(NamedTuple):
    """What a material needs in a file to be animated, which the exporter may leave out."""

    paths: frozenset[str] = frozenset()
    """The relative pointers."""
    fades: bool = False


def animation_of(material: Material) -> MaterialAnimation:
    """Return what the Actions and drivers of a material, and of its node groups, change."""
    shader, animated = ShaderSockets(material), cache(fcurves.animated_paths)

    def any_changes(holders: Iterable[ShaderSocket]) -> bool:
        sockets = (each.socket for each in holders)
        return any(e.path_from_id("default_value") in animated(tree_of(e)) for e in sockets)

    def changes(factor: ShaderFactor | None) -> bool:
        formula = factor and shader.formula(factor)
        return formula is not None and any_changes(formula.holders)

    paths = {e for e in known.FACTORS if changes(shader.factor(shader.property_input(e)[0]))}
    if any(changes(shader.factor(shader.input(f"Emission {e}"))) for e in ("Color", "Strength")):
        paths.add(known.EMISSIVE)
    for texture in known.TEXTURES:
        mappings = (mapping_holders(shader.graph, e, False) for e in shader.images(texture))
        if any(any_changes(each) for each in mappings if each):
            paths.update(f"{texture}/{TRANSFORM}/{name}" for name in TEXTURE_TRANSFORM)
    return MaterialAnimation(frozenset(paths), changes(shader.alpha(blends=True)))

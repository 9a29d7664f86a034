"""Makes the importer build the shader nodes that a graph needs.

The importer leaves out the node for a factor that has its default. So it is shown stand-in values,
and the real ones are written afterwards.
"""

from collections.abc import Iterable
from copy import deepcopy

from ...core.formats.gltf.document import Json, dig
from ...core.formats.gltf.properties import COLLECTIONS
from ...core.values import FLOAT, FLOAT3, FLOAT4

STAND_INS = {FLOAT: 0.5, FLOAT3: [0.25, 0.5, 0.75], FLOAT4: [0.25, 0.5, 0.75, 0.5]}
SWITCHES = {
    "extensions/KHR_materials_volume": "thicknessFactor",
    "extensions/KHR_materials_iridescence": "iridescenceFactor",
}
"""While one of these is zero, the importer builds nothing for its extension."""
DISPERSION = "KHR_materials_dispersion"


def stand_in_paths(paths: Iterable[str]) -> set[str]:
    """Return the factors to replace, for a material of which these properties change."""
    chosen = set(paths)
    for extension, factor in SWITCHES.items():
        if any(path.startswith(extension) for path in chosen):
            chosen.add(f"{extension}/{factor}")
    return chosen & COLLECTIONS["materials"].keys()


def prepared(material: Json, paths: Iterable[str]) -> Json:
    """Return a copy of a glTF material with stand-in values at some paths."""
    material = deepcopy(material)
    for path in paths:
        within, _, key = path.rpartition("/")
        owner = dig(material, within) if within else material
        owner[key] = deepcopy(STAND_INS[COLLECTIONS["materials"][path][0]])
    # Blender 5.2's importer fails on a dispersion of zero, which means the same as none.
    if not dig(material, f"extensions/{DISPERSION}/dispersion"):
        (material.get("extensions") or {}).pop(DISPERSION, None)
    return material

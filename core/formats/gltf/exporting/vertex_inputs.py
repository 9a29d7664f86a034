"""Gives a primitive the texture coordinates and colours that another material reads."""

from collections.abc import Mapping

from ..document import Json, dig
from ..object_model import texture_infos

FLOAT_COMPONENTS = 5126
CARRIED_COLOURS = "_FLOWGRAPH_COLOR_"
"""How the names of the attributes begin that hold the colours for other materials."""
DRACO = "extensions/KHR_draco_mesh_compression/attributes"


def texture_sets(material: Json) -> dict[str, int]:
    """Return the set of coordinates that each texture reads, by its relative pointer."""
    return {path[1:]: info.get("texCoord", 0) for path, info in texture_infos(material, "")}


def provide_coordinates(
    root: Json, primitive: Json, material: Json, wanted: Mapping[str, int]
) -> None:
    """Put the sets that are `wanted` for some textures where a material reads them.

    Any other set that the primitive lacks is its first one, or else zeros.
    """
    attributes, read = primitive["attributes"], texture_sets(material)
    pairs = ((read[path], wanted[path]) for path in reversed(read) if path in wanted)
    _copy(primitive, {f"TEXCOORD_{to}": f"TEXCOORD_{source}" for to, source in pairs})
    if read and "TEXCOORD_0" not in attributes:
        accessors = root["accessors"]
        count = accessors[attributes["POSITION"]]["count"]
        attributes["TEXCOORD_0"] = len(accessors)
        accessors.append({"componentType": FLOAT_COMPONENTS, "type": "VEC2", "count": count})
    needed = (f"TEXCOORD_{number}" for number in range(max(read.values(), default=0) + 1))
    _copy(primitive, {each: "TEXCOORD_0" for each in needed if each not in attributes})


def provide_colours(primitive: Json, attribute: str | None) -> None:
    """Make an attribute the only set of colours, which tints any material, or leave none."""
    _remove(primitive, "COLOR_")
    if attribute:
        _copy(primitive, {"COLOR_0": attribute})


def remove_carried_colours(root: Json) -> None:
    """Remove the attributes that were exported only for `provide_colours`."""
    for mesh in root.get("meshes", ()):
        for primitive in mesh["primitives"]:
            _remove(primitive, CARRIED_COLOURS)


def _remove(primitive: Json, prefix: str) -> None:
    for table in _tables(primitive):
        for name in [each for each in table if each.startswith(prefix)]:
            del table[name]


def _copy(primitive: Json, sources: Mapping[str, str]) -> None:
    for table in _tables(primitive):
        table |= {to: table[source] for to, source in sources.items() if source in table}


def _tables(primitive: Json) -> list[Json]:
    return [each for each in (primitive["attributes"], dig(primitive, DRACO)) if each]

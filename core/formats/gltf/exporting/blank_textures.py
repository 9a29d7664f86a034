"""Gives a material a white texture where the user has removed one that a graph moves."""

from collections.abc import Collection

from ..document import Json
from ..object_model import texture_infos
from ..read_only_properties import value_at
from .copying import copy_json
from .vertex_inputs import provide_coordinates

WHITE_PIXEL = (
    "data:image/png;base64,"
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="
)
DIRECTIONS = ("normalTexture", "clearcoatNormalTexture", "anisotropyTexture")
"""The textures for which white is not the same as none."""


def restore_textures(root: Json, index: int, own: Json, used: Collection[str]) -> None:
    """Add those of an imported material's textures that some relative pointers lead into."""
    material = root["materials"][index]
    meshes = root.get("meshes", ())
    users = [
        each for mesh in meshes for each in mesh["primitives"] if each.get("material") == index
    ]
    for path, info in texture_infos(own, ""):
        within, _, key = path.rpartition("/")
        is_lost = value_at(material, path) is None and not (users and key in DIRECTIONS)
        if is_lost and any(each.startswith(f"{path}/") for each in used):
            owner = material
            for name in within.split("/")[1:]:
                owner = owner.setdefault(name, {})
            owner[key] = copy_json(info) | {"index": _white_texture(root), "texCoord": 0}
            for primitive in users:
                provide_coordinates(root, primitive, material, {})


def _white_texture(root: Json) -> int:
    images, textures = (root.setdefault(key, []) for key in ("images", "textures"))
    if (image := {"uri": WHITE_PIXEL}) not in images:
        images.append(image)
    if (texture := {"source": images.index(image)}) not in textures:
        textures.append(texture)
    return int(textures.index(texture))

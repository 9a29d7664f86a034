"""The pointers of rigid bodies. They show in how bodies move, and set nothing in Blender."""

from ...core.formats.gltf.physics import tables
from ...core.formats.gltf.physics.writing import JOINT_LIST, MATERIAL_LIST, SHAPE_LIST
from ...core.formats.gltf.properties import PHYSICS
from .binding import BindingRule

TABLES = {
    f"/nodes/{{}}/extensions/{PHYSICS}/motion": tables.MOTION,
    f"/nodes/{{}}/extensions/{PHYSICS}/joint": tables.JOINT,
    f"{MATERIAL_LIST}/{{}}": tables.MATERIAL,
    f"{JOINT_LIST}/{{}}/limits/{{}}": tables.LIMIT,
    f"{JOINT_LIST}/{{}}/drives/{{}}": tables.DRIVE,
    **{f"{SHAPE_LIST}/{{}}/{kind}": each for kind, each in tables.SHAPE_TABLES.items()},
}
TYPES = {f"{at}/{key}": row[0] for at, table in TABLES.items() for key, row in table.items()}
"""The type of each pointer."""
RULES = [BindingRule((each,), "How the bodies move", lambda *_: []) for each in TYPES]

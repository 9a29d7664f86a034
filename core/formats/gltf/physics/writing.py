"""Adds to and takes from the physics of a document, for a host that describes its own bodies."""

import json
from collections.abc import Iterator

from ....values import is_number
from ..document import Json, dig, objects
from ..extension_data import extensions_of
from ..properties import PHYSICS, SHAPES
from ..repairs.graph_json import members

SHAPE_LIST = f"/extensions/{SHAPES}/shapes"
MATERIAL_LIST, FILTER_LIST, JOINT_LIST = (
    f"/extensions/{PHYSICS}/{key}"
    for key in ("physicsMaterials", "collisionFilters", "physicsJoints")
)
LISTS = (SHAPE_LIST, MATERIAL_LIST, FILTER_LIST, JOINT_LIST)
SURFACES = ("collider", "trigger")


def physics_of(holder: object) -> Json:
    """Return the extension object of a node or a document, or an empty one."""
    found = extensions_of(holder).get(PHYSICS)
    return found if isinstance(found, dict) else {}


def remove_bodies(root: Json) -> None:
    """Take the physics off all nodes. What they shared stays, since a graph may name it."""
    for node in objects(root, "nodes"):
        if PHYSICS in extensions_of(node):
            del node["extensions"][PHYSICS]
            if not node["extensions"]:
                del node["extensions"]
            root.setdefault("extensions", {}).setdefault(PHYSICS, {})


def list_users(own: Json) -> Iterator[tuple[Json, str, str]]:
    """Yield each place in a node's physics that names a shared item: owner, key and list."""
    places = [(own.get("joint"), "joint", JOINT_LIST)]
    for surface in map(own.get, SURFACES):
        places += [(surface, "physicsMaterial", MATERIAL_LIST)]
        places += [(surface, "collisionFilter", FILTER_LIST)]
        places += [(dig(surface, "geometry"), "shape", SHAPE_LIST)]
    return ((owner, key, items) for owner, key, items in places if owner and key in owner)


def geometries(own: Json) -> list[Json]:
    """Return the geometries in a node's physics."""
    found = (dig(own, f"{key}/geometry") for key in SURFACES)
    return [each for each in found if isinstance(each, dict)]


def with_lengths(own: Json, factor: float, speed_factor: float | None = None) -> Json:
    """Return a node's physics, or a joint, for a world that is larger by a factor.

    Shapes and the centre of mass stay, since they are in the node's own space. A `speed_factor`
    is for the linear velocity, if that has another unit.
    """
    found: Json = json.loads(json.dumps(own))
    motion = found.get("motion", {})
    _multiply(motion, "linearVelocity", speed_factor or factor)
    lengths = [(motion, "inertiaDiagonal", 2)]
    for _, limit in members(found, "limits"):
        is_linear = "linearAxes" in limit
        keys = ("min", "max") if is_linear else ("stiffness", "damping")
        lengths += [(limit, key, 1 if is_linear else 2) for key in keys]
    for _, drive in members(found, "drives"):
        if drive.get("type") == "linear":
            lengths += [(drive, key, 1) for key in ("positionTarget", "velocityTarget", "maxForce")]
        else:
            gains = ("stiffness", "damping") if drive.get("mode") == "force" else ()
            lengths += [(drive, key, 2) for key in ("maxForce", *gains)]
    for owner, key, power in lengths:
        _multiply(owner, key, factor**power)
    return found


def _multiply(owner: Json, key: str, factor: float) -> None:
    value = owner.get(key) if factor != 1 else None
    if is_number(value):
        owner[key] = owner[key] * factor
    elif isinstance(value, list) and all(map(is_number, value)):
        owner[key] = [each * factor for each in value]

"""Sets an object's Rigid Body settings to a file's description, as nearly as they can hold it."""

from math import exp

from bpy.types import Object

from ...core.formats.gltf.document import Json, dig
from ...core.formats.gltf.physics.tables import MATERIAL
from ..bindings.fields import Field
from ..storage.body_records import TRIGGER
from .describing import DAMPING, SYSTEM


def fill_body(each: Object, own: Json, surface: Json, has_filters: bool) -> None:
    """Fill in a rigid body. `surface` is its collider or trigger, or that of a compound's part.

    `has_filters` says whether any collider of the file has a filter.
    """
    body, motion = each.rigid_body, own.get("motion")
    assert body
    body.type = "PASSIVE" if motion is None else "ACTIVE"
    body.kinematic = bool(dig(motion, "isKinematic"))
    body.mass = dig(motion, "mass") or 1.0
    for name, key in DAMPING.items():
        setattr(body, name, 1 - exp(-(dig(motion, f"extras/{key}") or 0.0)))
    geometry = dig(own, "collider/geometry") or dig(own, "trigger/geometry")
    body.collision_shape = _shape_of(geometry) if geometry else "COMPOUND"  # type: ignore[assignment]
    material = surface.get("physicsMaterial", {})
    body.friction, body.restitution = (
        material.get(key, MATERIAL[key][1]) for key in ("dynamicFriction", "restitution")
    )
    systems = dig(surface, "collisionFilter/collisionSystems")
    numbers = {int(found[1]) for found in map(SYSTEM.fullmatch, systems or ()) if found} or {0}
    meets_all = has_filters and not systems
    collections = [meets_all or number in numbers for number in range(20)]
    Field(each, "collision_collections", path="rigid_body").set(collections)
    setattr(each, TRIGGER, "trigger" in own and "collider" not in own)


def _shape_of(geometry: Json) -> str:
    if "shape" not in geometry:
        return "CONVEX_HULL" if geometry.get("convexHull") else "MESH"
    kind = geometry["shape"]["type"]
    if dig(geometry["shape"], "cylinder/radiusTop") == 0:
        return "CONE"
    return "BOX" if kind == "plane" else str(kind).upper()

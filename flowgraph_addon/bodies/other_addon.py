"""Reads what the draft's own Blender add-on adds to Rigid Body settings, if it is enabled.

A file has the extension once, as Flowgraph writes it, so these would otherwise be lost.
"""

from bpy.types import Object

from ...core.formats.gltf.document import Json

SETTINGS = "khr_physics_extra_props"


def is_trigger(each: Object) -> bool:
    return bool(getattr(getattr(each, SETTINGS, None), "is_trigger", False))


def motion_of(each: Object) -> Json:
    """Return those properties of a motion that have been set there."""
    own, found = getattr(each, SETTINGS, None), {}
    vectors = {"linear_velocity": "linearVelocity", "angular_velocity": "angularVelocity"}
    if getattr(own, "enable_com_override", False):
        vectors["center_of_mass"] = "centerOfMass"
    for name, key in vectors.items():
        x, y, z = getattr(own, name, (0, 0, 0))
        if x or y or z or key == "centerOfMass":
            found[key] = [x, z, 0.0 - y]
    factor = getattr(own, "gravity_factor", 1)
    mass = {"mass": 0.0} if getattr(own, "infinite_mass", False) else {}
    return found | mass | ({} if factor == 1 else {"gravityFactor": factor})

"""Describes an object's physics, from its Rigid Body settings and from what it was imported with.

A description is a node's KHR_physics_rigid_bodies object that needs no document:

- Shapes, materials, filters and joints stand where the draft has their indices. One from a file
  has its `ORIGIN`.
- Other nodes and meshes are positions among the record's links.
- A `geometry` has a `shape`, a linked `mesh`, or in `fit` one of Blender's shapes, which is yet to
  be fitted to the object's mesh.
- A trigger with neither a `geometry` nor `nodes` is made of the triggers of its children.
- A joint's `ends` have the `connectedNode`, or else the `objects` of a constraint. `offset` has the
  rows of the matrix from the joint's object to the connected one, as they were imported.
"""

import re
from collections.abc import Iterable, Iterator
from math import log
from typing import Any

import numpy as np
from bpy.types import ID, Mesh, Object, RigidBodyObject, bpy_struct

from ...core.formats.gltf.document import Json
from ..bindings import fcurves
from ..bindings.fields import Field
from ..scene_map.dependencies import drivers_of
from ..storage import body_records
from ..storage.node_flags import Owner
from . import other_addon
from .constraints import describe_joint
from .shapes import points_of

SYSTEM = re.compile(r"System_(1?[0-9])")
"""The name of a collision collection, as the other physics add-on has it too."""
WHOLE = ("geometry", "collisionFilter", "ends", "limits", "drives")
"""The parts of a description of which an edit replaces all."""
ORIGIN = "flowgraphOrigin"
"""The key for a token that stands for one import, and an item's index in that file."""
DAMPING = {"linear_damping": "linearDamping", "angular_damping": "angularDamping"}
"""The draft has no damping, so it lies in a motion's extras, as a rate of decay."""
MESH_SHAPES = ("CONVEX_HULL", "MESH")
LABELS = {"kinematic": "Animated", "restitution": "Bounciness", "time_scale": "Speed"}
"""What Blender's panels call some settings."""
MOST_DAMPING = 1 - 1e-9


def has_physics(owner: Owner) -> bool:
    """Whether an object or a bone may have a description that is not empty."""
    is_set = isinstance(owner, Object) and (owner.rigid_body or owner.rigid_body_constraint)
    return bool(is_set or body_records.text_of(owner))


def describe(owner: Owner, frame: int) -> Json:
    """Return what the file had for an object or a bone, but for what the user has changed."""
    now, record = describe_settings(owner, frame), body_records.read(owner)
    found: Json = _merged(record.file, record.settings, now) if record else now
    return found


def describe_settings(owner: Owner, frame: int) -> Json:
    """Return what Blender's own settings say. Keyed ones count as they are at a frame."""
    if not isinstance(owner, Object):
        return {}
    found: Json = {}
    if body := owner.rigid_body:
        whole = compound_of(owner)
        is_animated, is_dynamic = (
            fcurves.value_at(Field(owner, name, path="rigid_body"), frame)
            for name in ("kinematic", "enabled")
        )
        # Nothing holds a trigger up, so it would fall for ever.
        is_dynamic = is_dynamic and body.type == "ACTIVE" and not body_records.is_trigger(owner)
        if whole is None and (is_animated or is_dynamic):
            found["motion"] = {"isKinematic": is_animated, **_motion(body)}
            found["motion"] |= other_addon.motion_of(owner)
        found |= _surface(owner, whole or owner)
    if (constraint := owner.rigid_body_constraint) and constraint.enabled:
        linked = [block for block, _ in body_records.links_of(owner)]
        ends = (constraint.object1, constraint.object2)
        found["joint"] = {
            "ends": {"objects": [e and (linked.index(e) if e in linked else -1) for e in ends]},
            "joint": describe_joint(constraint),
            "enableCollision": not constraint.disable_collisions,
        }
    return found


def filter_of(collections: Iterable[bool]) -> Json:
    """Return the filter of a body in some collision collections. It meets those that share one."""
    names = [f"System_{number}" for number, is_in in enumerate(collections) if is_in]
    return {"collisionSystems": names or ["None"], "collideWithSystems": names or ["Nothing"]}


def unsupported(owner: Owner) -> Iterator[str]:
    """Yield the end of a sentence for each setting that the draft has no word for."""
    if not isinstance(owner, Object):
        return
    body, constraint = owner.rigid_body, owner.rigid_body_constraint
    if constraint and constraint.enabled and constraint.use_breaking:
        yield "never breaks, since a file's joints cannot"
    if body and body.type == "ACTIVE" and body.use_deactivation and body.use_start_deactivated:
        yield "does not start deactivated, since a file's bodies cannot"
    for name, settings in (("rigid_body", body), ("rigid_body_constraint", constraint)):
        if settings and (keyed := animated_settings(owner, name, settings)):
            advice = ". Use a Set Rigid Body node" if settings is body else ""
            yield f"ignores its keyframes on {keyed}{advice}"
    is_hollow = _is_compound(owner) and not any(each.rigid_body for each in owner.children)
    if is_hollow and not body_records.text_of(owner):
        yield "is a Compound Parent whose children have no Rigid Body, so nothing collides with it"
    if body and body.collision_shape == "MESH" and body.use_deform:
        yield "collides in the shape that it starts with, since a file's colliders do not deform"


def animated_settings(block: ID, path: str, settings: "bpy_struct[Any]") -> str:
    """Return the labels of those of some settings at a path that have keyframes or drivers."""
    curves = [curve for _, curve in drivers_of(block)]
    for user in fcurves.action_users(block):
        curves += fcurves.action_curves(user) or ()
    paths = (each.data_path.rpartition(".") for each in curves if not each.mute)
    known = settings.bl_rna.properties
    names = {name for start, _, name in paths if start == path and name in known}
    return ", ".join(sorted(LABELS.get(name, known[name].name) for name in names))


def compound_of(each: Object) -> Object | None:
    """Return the outermost Compound Parent of which an object is a part."""
    whole = None
    while each.parent and _is_compound(each.parent):
        whole = each = each.parent
    return whole


def _is_compound(each: Object) -> bool:
    return bool(each.rigid_body and each.rigid_body.collision_shape == "COMPOUND")


def _motion(body: RigidBodyObject) -> Json:
    """Return a body's mass and damping. Blender's is the share of speed lost in a second."""
    shares = {key: min(getattr(body, name), MOST_DAMPING) for name, key in DAMPING.items()}
    return {"mass": body.mass, "extras": {key: 0.0 - log(1 - e) for key, e in shares.items()}}


def _surface(each: Object, whole: Object) -> Json:
    """Return an object's collider or trigger. As in Blender, a compound's parts take after it."""
    own, shared = each.rigid_body, whole.rigid_body
    assert own and shared
    tests = body_records.is_trigger, other_addon.is_trigger
    is_trigger = any(test(one) for test in tests for one in (each, whole))
    if _is_compound(each):
        return {"trigger": {}} if is_trigger else {}
    bounds = None  # With these, a primitive differs from the imported one once its mesh does.
    if own.collision_shape not in MESH_SHAPES and isinstance(each.data, Mesh):
        points = points_of(each.data)
        bounds = [end(points, axis=0).tolist() for end in (np.min, np.max) if len(points)]
    surface = {
        "geometry": {"fit": own.collision_shape, "source": own.mesh_source, "bounds": bounds},
        "collisionFilter": filter_of(
            Field(whole, "collision_collections", path="rigid_body").get()
        ),
    }
    if is_trigger:
        return {"trigger": surface}
    material: Json = dict.fromkeys(("staticFriction", "dynamicFriction"), shared.friction)
    material["restitution"] = shared.restitution
    material |= dict.fromkeys(("frictionCombine", "restitutionCombine"), "multiply")
    return {"collider": surface | {"physicsMaterial": material}}


def _merged(file: Any, then: Any, now: Any) -> Any:
    """Return a part of a file's description, with the edits that have led from `then` to `now`."""
    if then == now:
        return file
    if not all(isinstance(each, dict) for each in (file, then, now)):
        return now
    parts = {
        key: (now.get(key) if now.get(key) != then.get(key) else file.get(key))
        if key in WHOLE
        else _merged(file.get(key), then.get(key), now.get(key))
        for key in {**file, **now}
    }
    return {key: part for key, part in parts.items() if part is not None}

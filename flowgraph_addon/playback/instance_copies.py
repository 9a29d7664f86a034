"""Shows a collection instance as objects of its own, so that it can have its own state in Play."""

from collections.abc import Container, Iterator
from typing import Any

from bpy.types import ID, Collection, Object, Scene
from mathutils import Matrix

from ...core.authoring.model import Instance
from ..bindings import authored_values
from ..bindings.fields import Field
from ..scene_map.blocks import instanced_collection
from ..scene_map.coordinates import instance_shift, parent_frame
from ..scene_map.copying import copy_together
from ..scene_map.dependencies import transform_drivers

ObjectsInInstances = Container[tuple[Instance, int]]


def realise(
    instancer: Object, scene: Scene, posed: ObjectsInInstances, hidable: ObjectsInInstances
) -> dict[tuple[Instance, int], ID]:
    """Put temporary copies in the place of an instance. Return them by instance and original.

    `posed` has the constrained objects that Play poses. The others keep the pose that they have.
    `hidable` has the objects that a graph shows and hides, along with all that is below them.
    """
    found: dict[tuple[Instance, int], ID] = {}
    pending: list[tuple[Instance, Object, Collection]] = []
    if collection := instanced_collection(instancer):
        pending.append(((instancer.session_uid,), instancer, collection))
        authored_values.override([(Field(instancer, "instance_type"), "NONE")])
    assert scene.collection
    for instance, holder, collection in pending:
        objects = list(collection.all_objects)
        keys = [getattr(each.data, "shape_keys", None) for each in objects]
        copies = copy_together([*objects, *filter(None, keys)])
        found |= {(instance, each.session_uid): copy for each, copy in copies.items()}
        rendered, shown = (set(_enabled(collection, n)) for n in ("hide_render", "hide_viewport"))
        is_hidden = holder.hide_render and (instance[:-1], instance[-1]) not in hidable
        for each in objects:
            copy = copies[each]
            is_following = any(c.enabled for c in each.constraints) or transform_drivers(each)
            if is_following and (instance, each.session_uid) not in posed:
                _hold(copy, holder, instance_shift(collection) @ each.matrix_world)
            elif each.parent not in copies:
                own = parent_frame(each) @ each.matrix_parent_inverse if each.parent else Matrix()
                copy.parent, copy.parent_type = holder, "OBJECT"
                copy.matrix_parent_inverse = instance_shift(collection) @ own
            if each.pose and (instance, each.session_uid) not in posed:
                _follow_pose(copy, each)
            copy.hide_select = True
            copy.hide_render |= each not in rendered or is_hidden
            copy.hide_viewport |= each not in shown or holder.hide_viewport
            scene.collection.objects.link(copy)
            if (inner := instanced_collection(each)) and each.session_uid not in instance:
                copy.instance_type = "NONE"
                pending.append(((*instance, each.session_uid), copy, inner))
    return found


def _hold(copy: Object, holder: Object, matrix: Matrix) -> None:
    """Fix a copy under its instancer. Its constraints and drivers meant the collection's space."""
    copy.constraints.clear()
    for path in transform_drivers(copy):
        Field(copy, "mute", path=path).set(True)
    if (data := copy.animation_data) and not data.use_tweak_mode:
        data.action, data.use_nla = None, False
    copy.parent, copy.parent_type = holder, "OBJECT"
    copy.matrix_parent_inverse = matrix @ copy.matrix_basis.inverted_safe()


def _follow_pose(copy: Object, original: Object) -> None:
    """Pose a rig's copy as the original, whose bone constraints mean the collection's space."""
    bones = copy.pose.bones if copy.pose else ()
    for bone in bones if any(each.constraints for each in bones) else ():
        for each in list(bone.constraints):
            bone.constraints.remove(each)
        same: Any = bone.constraints.new("COPY_TRANSFORMS")
        same.target, same.subtarget = original, bone.name
        same.target_space = same.owner_space = "POSE"


def _enabled(collection: Collection, setting: str) -> Iterator[Object]:
    """Yield the objects of a collection, but for those in inner ones that a setting disables."""
    yield from collection.objects
    for child in collection.children:
        if not getattr(child, setting):
            yield from _enabled(child, setting)

"""Where objects are as authored, and how Blender's own simulation is kept from moving them."""

from collections.abc import Iterable, Mapping

from bpy.types import Object, Scene
from mathutils import Matrix

from ...core.scene.body_poses import is_stretching
from ..bindings import authored_values
from ..bindings.fields import Field
from ..scene_map import coordinates
from ..scene_map.blocks import Blocks
from ..scene_map.dependencies import is_object_plain
from ..scene_map.model import Place
from .world_collections import IS_EMPTIED, has_cycle


def authored_world(place: Place, blocks: Blocks, known: Mapping[Object, Matrix] = {}) -> Matrix:
    """Return an object's matrix in the world, whatever Blender's simulation has done to it.

    `known` has evaluated matrices. Without one, an object that is not plain is where it is shown.
    """
    world = Matrix()
    for each in blocks.all([*place.instance, place.object]):
        world @= known[each] if each in known else _authored(each)
        if each.session_uid != place.object:
            world @= coordinates.instance_shift(each.instance_collection)
    return world


def authored_space(place: Place, blocks: Blocks) -> Matrix:
    """Return the matrix from the space of an object's own transform to the world."""
    basis: Matrix = blocks.get(place.object).matrix_basis
    return authored_world(place, blocks) @ basis.inverted_safe()


def is_stretched(place: Place, blocks: Blocks) -> bool:
    """Whether an object lies in a space with uneven scale, and so changes shape as it turns."""
    space = authored_space(place, blocks)
    is_flat = not blocks.get(place.object).matrix_basis.determinant()
    return not is_flat and is_stretching(
        tuple(v for column in space.transposed()[:] for v in column[:])
    )


def offset_between(first: object, second: object) -> Matrix | None:
    """Return the matrix from one object to another, unless a bone or an animation places either."""
    if not (isinstance(first, Object) and isinstance(second, Object)):
        return None
    placing = (each for own in (first, second) for each in (own, *coordinates.ancestors(own)))
    if any(e.animation_data or e.parent_type == "BONE" or not is_object_plain(e) for e in placing):
        return None
    return _authored(first).inverted_safe() @ _authored(second)


def _authored(each: Object) -> Matrix:
    if not is_object_plain(each) or each.parent_type == "BONE":
        return each.matrix_world
    above = _authored(each.parent) @ each.matrix_parent_inverse if each.parent else Matrix()
    return above @ each.matrix_basis


def simulated_bodies(scene: Scene) -> list[Object]:
    """Return the objects whose places Blender's own simulation decides."""
    world = scene.rigidbody_world
    objects = world.collection.all_objects if world and world.enabled and world.collection else ()
    bodies = ((each, each.rigid_body) for each in objects)
    return [each for each, body in bodies if body and body.type == "ACTIVE" and not body.kinematic]


def make_kinematic(bodies: Iterable[Object]) -> None:
    """Tick Animated on some bodies, until the authored values are restored."""
    authored_values.override((Field(each, "kinematic", path="rigid_body"), True) for each in bodies)


def switch_simulation_off(scene: Scene) -> None:
    """Turn off Blender's own simulation until the authored values are restored."""
    world = scene.rigidbody_world
    if world and world.enabled:
        authored_values.override([(Field(scene, "enabled", path="rigidbody_world"), False)])
        # Until it is evaluated again, an object stays where the simulation has left it.
        for each in world.collection.all_objects if world.collection else ():
            each.update_tag(refresh={"OBJECT"})
    if has_cycle(scene):
        authored_values.override([(Field(scene, IS_EMPTIED), True)])

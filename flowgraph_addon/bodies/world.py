"""What acts on all bodies in Blender's own simulation, but has no word in the draft."""

from collections.abc import Iterator

from bpy.types import Object, Scene

from .describing import animated_settings


def unsupported(scene: Scene) -> Iterator[str]:
    """Yield a sentence for each such setting of a scene."""
    world = scene.rigidbody_world
    if "Gravity" in animated_settings(scene, "", scene):
        yield "Keyframes on the scene's Gravity are ignored. Use a Set Rigid Body node."
    if world is None:
        return
    if world.time_scale != 1 or "Speed" in animated_settings(scene, "rigidbody_world", world):
        yield "The Rigid Body World's Speed is ignored, since a file's bodies move in real time."
    weights = world.effector_weights
    if weights is None:
        return
    if keyed := animated_settings(scene, "rigidbody_world.effector_weights", weights):
        yield f"Keyframes on the Field Weights are ignored: {keyed}."
    chosen = weights.collection.all_objects if weights.collection else scene.objects
    for each in filter(_is_field, chosen) if weights.all else ():
        yield f"The force field {each.name} moves no rigid body. Use an Apply Impulse node."


def _is_field(each: Object) -> bool:
    return bool(each.field and each.field.type != "NONE" and each.field.strength)

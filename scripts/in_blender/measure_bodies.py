"""Prints what a step of Play costs with 500 rigid bodies, beside the engine's own step."""

import json
import random
from collections.abc import Callable
from importlib import import_module
from statistics import median
from time import process_time
from typing import Any

import bpy

EXTENSION = "bl_ext.user_default.flowgraph"
COUNT, FRAMES = 500, 100
operators: Any = bpy.ops
context: Any = bpy.context
viewport = import_module(f"{EXTENSION}.flowgraph_addon.playback.viewport")


def lay_floor(is_tiled: bool) -> None:
    """Make a plane, or else a floor of 256 separate boxes."""
    if is_tiled:
        operators.mesh.primitive_cube_add(size=2, location=(-9, -9, -1))
    else:
        operators.mesh.primitive_plane_add(size=100)
    operators.rigidbody.object_add(type="PASSIVE")
    first = context.object
    first.rigid_body.restitution = 0.7
    for index in range(1, 256) if is_tiled else ():
        context.scene.collection.objects.link(made := first.copy())
        made.location = (index % 16 * 2 - 9, index // 16 * 2 - 9, -1)


def build(shape: str, rotation_mode: str, has_parent: bool, is_tiled: bool) -> None:
    """Make a floor, and bodies that fall on it in loose piles and so stay awake."""
    operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
    chance, parent = random.Random(0), bpy.data.objects.new("Parent", None)
    context.scene.collection.objects.link(parent)
    parent.location, parent.rotation_euler = (1, 2, 0), (0, 0, 1)
    lay_floor(is_tiled)
    operators.mesh.primitive_cube_add(size=1, location=(-9, -9, 1))
    operators.rigidbody.object_add()
    first = context.object
    first.rigid_body.restitution = 0.7
    first.rigid_body.collision_shape, first.rotation_mode = shape, rotation_mode
    for index in range(COUNT - 1):
        made = first.copy()
        context.scene.collection.objects.link(made)
        place = (index % 10 * 2, index // 10 % 10 * 2, 0.6 + index // 100 * 1.1)
        made.location = [each + chance.uniform(-0.3, 0.3) * (each != place[2]) for each in place]
        made.parent = parent if has_parent else None
    operators.flowgraph.add_behaviour(kind="PUSH")


def milliseconds(work: Callable[[], object]) -> float:
    began = process_time()
    work()
    return 1000 * (process_time() - began)


class TimedWorld:
    """Stands in for the engine's world, and notes how long each of its steps takes."""

    def __init__(self, world: Any, times: list[float], has_hooks: bool) -> None:
        def step() -> None:
            if not has_hooks:
                world.physics_hooks = None
            times.append(milliseconds(world.step))

        vars(self).update(world=world, step=step)

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self)["world"], name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(vars(self)["world"], name, value)


def play(has_hooks: bool) -> tuple[dict[str, float], list[float], list[float]]:
    """Return some figures of a run, the time of each whole step, and that of the engine's."""
    figures = {"Play starts": milliseconds(lambda: viewport.start(context, False, False))}
    steps: list[float] = []
    (running,) = viewport.state.play.session.assets
    engine = running.player.state.engine.running
    engine.world = TimedWorld(engine.world, steps, has_hooks)
    wholes = [milliseconds(viewport.step) for _ in range(FRAMES)]
    figures["Bodies awake at the end"] = len(engine.world.active_bodies())
    viewport.stop()
    return figures, wholes, steps


def measure(is_tiled: bool) -> dict[str, float]:
    figures, wholes, steps = play(has_hooks=True)
    if is_tiled:  # Correcting the contacts at seams is part of the engine's step, but is our work.
        _, _, steps = play(has_hooks=False)
    ours = median(whole - own for whole, own in zip(wholes, steps, strict=True))
    figures |= {"The engine's own step": median(steps), "The rest of a step": ours}
    return figures | {"Times the engine's step": ours / median(steps)}


for title, scene in {
    "Boxes": ("BOX", "XYZ", False, False),
    "Hulls": ("CONVEX_HULL", "XYZ", False, False),
    "Boxes with quaternions": ("BOX", "QUATERNION", False, False),
    "Boxes under a parent": ("BOX", "XYZ", True, False),
    "Boxes on a floor of boxes": ("BOX", "XYZ", False, True),
}.items():
    build(*scene)
    print("ROW", json.dumps({"Asset": title} | measure(scene[3])), flush=True)

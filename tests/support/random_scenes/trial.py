"""Judges the scene of one seed."""

import re
import traceback
from dataclasses import dataclass, field
from functools import partial
from random import Random

import numpy as np
from support import inside
from support.fidelity import judge
from support.fidelity.building import export_options
from support.fidelity.files import TO_BLENDER, VISIBLE, Gesture, MissingJointError
from support.fidelity.patches import is_wrong_alike, surface_difference
from support.fidelity.pictures import assert_same, blender_picture, difference, timeline_picture
from support.fidelity.rounding import is_rounding
from support.random_scenes.ingredients import EARLY
from support.random_scenes.scenes import BUTTON, draw_scene

GESTURES = 3
SETTLING = 1.5
"""The seconds between the inputs that a second engine is given."""


@dataclass
class Trial:
    seed: int
    notes: list[str] = field(default_factory=list)
    """How the scene was built."""
    fault: str = ""
    traceback: str = ""
    reacts: bool = False
    """Whether anything changed during Play."""
    follows_timeline: bool = False
    stock_fails: bool = False
    """Whether Blender cannot export the scene as it looks, even without the extension."""
    is_chaotic: bool = False
    """Whether the last bit of its inputs moves the file's bodies as far as Play is from them."""
    replay: dict | None = None
    """What another engine is to be given, and what it should then show."""


def run_trial(seed, folder):
    """Leaves the exported file in the folder, as scene.glb."""
    trial = Trial(seed)
    try:
        _judge(trial, Random(seed), folder)
    except (AssertionError, RuntimeError) as fault:
        trial.fault, trial.traceback = " ".join(str(fault).split()), traceback.format_exc()
        trial.fault = trial.fault or trial.traceback
    return trial


def _judge(trial, random, folder):
    drawn = draw_scene(random, folder, trial.notes)
    trial.follows_timeline = drawn.follows_timeline
    end = timeline_picture(EARLY[1]) if drawn.follows_timeline else None
    gestures = [judge.click(*BUTTON[:2])] if end else partial(random_gestures, random, trial.notes)
    options = export_options()
    try:
        file, pictures = judge.compare(folder / "scene.glb", gestures, **options)
    except judge.PlayError as fault:
        trial.is_chaotic = is_rounding(fault.file, fault.picture)
        if trial.is_chaotic:
            return
        raise
    except (RuntimeError, judge.RestPoseError) as fault:
        trial.stock_fails = stock_fails_alike(fault, folder, options)
        if trial.stock_fails:
            return
        raise
    if end:
        assert_same(end, pictures[-1], "the timeline and Play")
    trial.reacts = any(difference(pictures[0], each) for each in pictures[1:])
    has_bodies = "KHR_physics_rigid_bodies" in file.root.get("extensionsUsed", ())
    is_replayed = file.player and not (file.player.stopped or has_bodies)  # Babylon.js has none.
    trial.replay = _replay(file) if is_replayed else None
    try:
        stock = judge.stock_export(folder / "stock.glb", **options)
    except RuntimeError:  # It takes a linked Action for a local one of the same name.
        trial.stock_fails = True
    else:
        judge.assert_as_stock(file, stock, drawn.bystanders)


def stock_fails_alike(fault, folder, options):
    """Whether the exporter raises at the same line, or writes the same picture, by itself."""
    try:
        authored = blender_picture()
        _bring_back_deleted_supports()
        picture = judge.stock_export(folder / "stock.glb", **options).picture()
    except MissingJointError as own:
        # A mesh with several looks is on a node that is named after its object and the look.
        return isinstance(fault, MissingJointError) and str(fault).startswith(str(own))
    except RuntimeError as own:
        places = [re.findall(r'File "(.*)", (line \d+)', str(each))[-1:] for each in (fault, own)]
        return bool(places[0]) and places[0] == places[1]
    return isinstance(fault, judge.RestPoseError) and (
        not surface_difference(fault.picture, picture)
        or is_wrong_alike(authored, fault.picture, picture)
    )


def _bring_back_deleted_supports():
    """The exporter leaves out a skin whose armature is deleted, though Blender still shows it."""
    dependencies = inside.module("scene_map.dependencies")
    linked = dependencies.linked_objects()
    for support, user in dependencies.deleted_supports(linked, linked).items():
        if support.pose and not (home := user.users_collection[0]).override_library:
            home.objects.link(support)


def random_gestures(random, notes, file):
    for _ in range(GESTURES if file.player else 0):
        if gesture := next(filter(None, (_aim(random, file) for _ in range(10))), None):
            hit = [file.nodes[node].get("name") for _, node in file.hits(gesture)[:1]]
            notes.append(f"{gesture.kind} {hit}, and {gesture.steps} steps")
            yield gesture


def _aim(random, file):
    """Return a gesture at a triangle, mostly of a node that reacts. None if its hit is in doubt."""
    reacts = {"click": file.player.reacts_to_select, "hover": file.player.reacts_to_hover}
    choices = [(kind, *each) for each in file.patches() for kind in reacts]
    if not choices:
        return None
    weights = [10 if reacts[kind](node) else 1 for kind, node, _ in choices]
    kind, _, patch = random.choices(choices, weights)[0]
    direction = np.array([random.gauss(0, 1) for _ in "xyz"])
    direction /= np.linalg.norm(direction)
    middle = patch.points[random.choice(patch.triangles)].mean(0)
    origin = middle - direction * random.choice([2, 30])
    gesture = Gesture(kind, (*origin,), (*direction,), random.choice([4, 20, 65]))
    hits = file.hits(gesture)
    nearest = {node for far, node in hits if far < hits[0][0] + 0.005}
    # The looks that Switch Material chooses from are siblings, of which one is visible.
    parents = {file.parents.get(node) for node in nearest}
    is_one_object = len(parents) == 1 and None not in parents
    is_one_object = is_one_object and sum(file.flag(node, VISIBLE) for node in nearest) == 1
    return gesture if len(nearest) < 2 or is_one_object else None


def _replay(file):
    """Return the file's inputs, well apart, and the values at the end that no timing changes."""
    runs = [_play_slowly(file, rate, seconds) for rate, seconds in ((60, SETTLING), (47, 1.37))]
    spacing = round(SETTLING * 60)
    return {
        "inputs": [
            (spacing * (place + 1), kind, -1 if node is None else node)
            for place, (kind, node) in enumerate(file.selections)
        ],
        "frames": spacing * (len(file.selections) + 1),
        "expected": {
            key: np.ravel(value).tolist()
            for key, value in runs[0].items()
            if key in runs[1] and np.allclose(value, runs[1][key], 0, 1e-5)
        },
    }


def _play_slowly(file, rate, seconds):
    file.restart()
    for kind, node in [(None, None), *file.selections]:
        if kind == "select":
            file.player.select(node, (0, 0, 0), (0, 0, 5))
        elif kind:
            file.player.hover(node)
        for _ in range(round(seconds * rate)):
            file.player.tick(1 / rate)
    values = {
        f"/nodes/{index}/globalMatrix": world.T
        for index, world in file.worlds().items()
        if "skin" not in file.nodes[index]
    }
    for index, patch in file.patches():
        values.setdefault(f"vertices:{index}", patch.points @ TO_BLENDER)
        values.setdefault(f"shown:{index}", []).append(bool(file.flag(index, VISIBLE)))
    return values

"""Nodes that play and stop Actions."""

from math import inf

from ...formats.gltf.read_only_properties import ROOT
from ...graph import Link
from ...values import FLOAT
from ..definition import Category, NodeSetting
from ..expansion import NO_SELF, Expansion
from ..model import ACTION
from ..scene_index import TargetError
from ..terms import Term, literal
from .defining import DONE, IN, OUT, SELF, artist_node, choice, socket

CLIP = socket("action", ACTION)


def _animation(x: Expansion) -> Term:
    target = x.optional_target("object")
    if isinstance(x.raw_input("action").source, Link):
        return x.input("action")
    action = x.optional_target("action")
    if not (action or target):
        raise TargetError(NO_SELF)
    return literal(f"/animations/{x.scene.animation(action, target, x.within)}")


@artist_node(
    "playAction",
    "Play Action",
    Category.SCENE,
    [IN, SELF, CLIP, socket("speed", FLOAT, 1.0)],
    [OUT, DONE],
    {
        "direction": choice(
            "Direction",
            "Which way it plays",
            FORWARDS="From the start to the end",
            BACKWARDS="From the end to the start",
        ),
        "loop": NodeSetting("Loop", "Play again and again, until it is stopped", False),
        "resume": NodeSetting("Resume", "Go on from where it last was", False, is_advanced=True),
    },
    "animation, clip, start, keyframes, reverse, loop",
)
def play_action(x: Expansion) -> None:
    """Plays an Action on an object. If none is chosen, it plays the object's own."""
    animation, is_forwards = _animation(x), x.settings["direction"] == "FORWARDS"
    if x.input("speed").is_always(lambda known: known <= 0):
        raise TargetError("Speed has to be above 0. To play backwards, set Direction.")
    length = x.read(animation, f"animations{ROOT}/maxTime", FLOAT)
    start, end = (literal(0.0), length) if is_forwards else (length, literal(0.0))
    if x.settings["resume"]:
        start = x.read(animation, f"animations{ROOT}/playhead", FLOAT)
    if x.settings["loop"]:
        end = literal(inf if is_forwards else -inf)
    node = x.add(
        "animation/start", animation=animation, startTime=start, endTime=end, speed=x.input("speed")
    )
    x.chain([node], "out")
    x.leave(node, "done", "done")


@artist_node(
    "stopAction",
    "Stop Action",
    Category.SCENE,
    [IN, SELF, CLIP],
    [OUT],
    synonyms="animation, clip, pause, halt",
)
def stop_action(x: Expansion) -> None:
    """Stops an Action where it is."""
    x.chain([x.add("animation/stop", animation=_animation(x))], "out")

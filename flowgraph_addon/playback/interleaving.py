"""Runs several programs in the order in which the one graph of the exported file does their work.

That graph plays each phase of a frame for all of them before the next phase. It gives a click or a
hover to the handlers of the object before those of its parents, and ends a hover before it begins
another.
"""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence

from ...core.graph import PHYSICS
from ...core.runtime.inputs import CheckedInput
from ...core.runtime.phases import ANIMATIONS, EVENTS
from ...core.runtime.picking import HOVER_IN, HOVER_OUT, SELECT
from ...core.runtime.state import Hover
from ...core.scene.model import HOVERABLE, SELECTABLE
from ..scene_map import coordinates
from .running_asset import RunningAsset
from .shared_properties import SharedProperties

GESTURES = ("hover", "select")
"""The inputs that one movement or click of the mouse gives to several programs, in that order."""


def play_step(assets: Sequence[RunningAsset], shared: SharedProperties) -> None:
    """Play a step. Programs that have to do with others play it phase by phase."""
    by_schedule = defaultdict(list)
    for running in assets:
        if running in shared.programs or running.incoming_events:
            by_schedule[running.plain_player.schedule].append(running)
    for together in sorted(by_schedule.values(), key=lambda e: any(map(shared.follows_bodies, e))):
        for place, phase in enumerate(together[0].plain_player.schedule):
            _play_phase(together, place, phase, shared)
    for running in assets:
        running.receive_events()  # Those for a schedule that has no phase for them.
        running.finish_step()
        shared.pass_on(running)


def _play_phase(
    assets: list[RunningAsset], place: int, phase: str, shared: SharedProperties
) -> None:
    if phase == ANIMATIONS:
        assets = sorted(assets, key=shared.latest_animation)
    elif phase == PHYSICS:
        assets = sorted(assets, key=shared.follows_bodies)
    for running in assets:
        if phase == EVENTS and running.incoming_events:
            running.play_phases(place)
            running.receive_events()
            shared.pass_on(running)
        if running in shared.programs and running.plain_player.has_work(phase):
            running.play_phases(place + 1)
            shared.pass_on(running, has_animated=phase == ANIMATIONS)


def give_recorded_inputs(assets: Sequence[RunningAsset], shared: SharedProperties) -> bool:
    """Give the takes' inputs that open the next step. Says whether there are any."""
    due = {each: deque(inputs) for each in assets if (inputs := each.recorded_inputs())}
    while firsts := {running: inputs[0] for running, inputs in due.items() if inputs}:
        kinds = [each.kind for each in firsts.values()]
        kind = min(kinds, key=lambda each: GESTURES.index(each) if each in GESTURES else -1)
        give_together({e: due[e].popleft() for e in firsts if firsts[e].kind == kind}, shared)
    return bool(due)


def give_together(inputs: Mapping[RunningAsset, CheckedInput], shared: SharedProperties) -> None:
    """Give programs their inputs for one thing that has happened, such as a click."""
    if len(inputs) > 1:
        ranked = sorted(inputs.items(), key=lambda each: _rank(*each))
        inputs = {running: _admitted(running, given) for running, given in ranked}
    for running, given in inputs.items():
        running.player.give(given)
        shared.pass_on(running)


def _admitted(running: RunningAsset, given: CheckedInput) -> CheckedInput:
    """Decide now whether a gesture counts, since the programs before may hide what it has hit."""
    if given.kind not in GESTURES or given.target is None:
        return given
    player, flag = running.player, SELECTABLE if given.kind == "select" else HOVERABLE
    return given._replace(is_admitted=player.scene.allows(flag, given.target, player.state.slots))


def _rank(running: RunningAsset, given: CheckedInput) -> tuple[int, int]:
    """Return what sorts programs by the handlers that an input will run."""
    scene, handlers = running.player.scene, running.player.machine.handlers
    if given.kind not in GESTURES:
        return 0, 0
    path = list(scene.ancestry(given.target))
    if given.kind == "select":
        return 0, -_depth(running, [node for node in path if (SELECT, node) in handlers])
    before = list(scene.ancestry(running.player.state.hovers.get(given.value, Hover()).hovered))
    left = [node for node in before if node not in path and (HOVER_OUT, node) in handlers]
    entered = [node for node in path if node not in before and (HOVER_IN, node) in handlers]
    return bool(entered) - bool(left), -_depth(running, left or entered)


def _depth(running: RunningAsset, nodes: list[int]) -> int:
    """Return how many parents and instancers lie above the first of some nodes, in Blender."""
    if not nodes:
        return 0
    place, blocks = running.program.scene_map.nodes[nodes[0]].place, running.sync.bound.blocks
    objects = filter(None, map(blocks.get, (*place.instance, place.object)))
    return sum(1 + len(list(coordinates.ancestors(each))) for each in objects)

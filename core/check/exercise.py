"""Plays a graph as a curious user would, and notes what goes wrong."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from random import Random
from time import perf_counter
from typing import NamedTuple

from ..asset import Asset
from ..diagnostics import Diagnostic
from ..runtime.keys import CODE
from ..runtime.observers import Activation
from ..runtime.player import Player
from ..scenario import FaultMonitor, write_scenario
from ..scene.model import HOVERABLE, SELECTABLE
from ..scene_usage import ANY, changed_slots, handled_nodes, pickable, used
from ..values import FLOAT4, WIDTHS, Value, has_nan
from .results import Exercised

QUIET_FRAMES, GAP_FRAMES, CLOSING_FRAMES = 60, 15, 180
ROUNDS, MOST_TARGETS, TARGETS_A_HANDLER = 4, 100, 4
MOST_FRAMES, MOST_ACTIVATIONS = 7200, 3_000_000
"""The limits of one exercise. A busier graph is played for less time."""


class Exercise(NamedTuple):
    """What exercising a graph has found, its figures, and the scenario that repeats it."""

    diagnostics: list[Diagnostic]
    figures: Exercised
    scenario: str


def exercise(asset: Asset, graph: int, seed: int) -> Exercise:
    """Play a graph with clicks, hovers, keys and events for all its handlers."""
    activated: set[int] = set()
    activations = 0

    def count(activation: Activation) -> None:
        nonlocal activations
        activated.add(activation.node)
        activations += 1

    player = Player(asset, seed, graph, trace=count)
    monitor, slowest = FaultMonitor(player), (0.0, 0)
    found: list[Diagnostic] = []
    for _ in islice(_frames(player, Random(seed), activated), MOST_FRAMES):
        began = perf_counter()
        if player.frame < 0:
            player.start()
        else:
            player.tick()
        slowest = max(slowest, (perf_counter() - began, player.frame))
        player.outbox.drain()
        if faults := list(monitor.new_faults()):
            scenario = write_scenario(player)
            found += [replace(each, scenario=scenario) for each in faults]
        if player.stopped or activations > MOST_ACTIVATIONS:
            break
    own = {index for index, node in enumerate(player.graph.nodes) if node.origin == index}
    figures = Exercised(
        graph=graph,
        seconds=round(player.time, 3),
        nodes=len(own),
        covered=len(own & player.graph.with_inputs(activated)),
        slowest_tick_ms=round(1000 * slowest[0], 3),
        slowest_frame=slowest[1],
    )
    return Exercise(found, figures, write_scenario(player))


def _frames(player: Player, random: Random, activated: set[int]) -> Iterator[int]:
    """Give the player its inputs, and yield once for each frame to play between them."""
    scene, slots, graph = player.scene, player.state.slots, player.graph
    about_events = [node for node in graph.nodes if "event" in node.config]
    receivers = {node.config["event"]: node.origin for node in about_events if node.is_handler}
    sent = {node.config["event"] for node in about_events if not node.is_handler}
    keys = ["Space" if code == ANY else code for code in used(graph, "keys")][:MOST_TARGETS]
    targets = _targets(player, random)
    yield from range(QUIET_FRAMES)
    for _ in range(ROUNDS):
        for node in random.sample(targets, len(targets)):
            if player.reacts_to_hover(node) and scene.allows(HOVERABLE, node, slots):
                player.hover(node)
                yield from range(GAP_FRAMES)
            point = scene.matrices.world(node, slots)[12:15]
            for kind in ("move", "press", "release"):
                if player.wants(kind, node):
                    player.give(player.inputs.mouse(kind, node, point, 0, 0))
                    yield from range(GAP_FRAMES)
            if player.reacts_to_select(node):
                player.select(node, point, slots[scene.camera])
                yield from range(GAP_FRAMES)
            if player.reacts_to_hover(node):
                player.hover(None)
        for code in filter(CODE.fullmatch, keys):
            for give_key in (player.key_down, player.key_up):
                give_key(code)
                yield from range(GAP_FRAMES)
        for index in sorted(receivers)[:MOST_TARGETS]:
            event = graph.events[index]
            # Where the graph has sent it itself, it knows better what values to send.
            if event.id is not None and not (index in sent and receivers[index] in activated):
                unset = {k: v.type for k, v in event.values.items() if has_nan(v.initial)}
                player.send(index, {name: _plausible(type_) for name, type_ in unset.items()})
                yield from range(GAP_FRAMES)
    yield from range(CLOSING_FRAMES)


def _targets(player: Player, random: Random) -> list[int]:
    """Return the scene nodes to click and hover over: a few meshes under each handler."""
    scene, graph = player.scene, player.graph
    changing = changed_slots(graph, scene)
    meshes = pickable(scene, SELECTABLE, changing) | pickable(scene, HOVERABLE, changing)
    handled = sorted(
        {*handled_nodes(graph, scene, "clicks"), *handled_nodes(graph, scene, "hovers")}
    )
    groups = []
    for node in random.sample(handled, min(len(handled), MOST_TARGETS)):
        below = [each for each in scene.subtree(node) if each in meshes] or [node]
        groups.append(random.sample(below, min(len(below), TARGETS_A_HANDLER)))
    interleaved = (
        group[rank] for rank in range(TARGETS_A_HANDLER) for group in groups if rank < len(group)
    )
    return list(dict.fromkeys(interleaved))[:MOST_TARGETS]


def _plausible(type_: str) -> Value:
    """Return a value to send for an event value that would otherwise be NaN."""
    if type_ == FLOAT4:
        return (0.0, 0.0, 0.0, 1.0)
    return (1.0,) * WIDTHS[type_] if WIDTHS.get(type_, 1) > 1 else 1.0

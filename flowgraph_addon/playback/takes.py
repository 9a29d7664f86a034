"""Takes: recorded runs, kept with their asset as scenarios."""

import json
from collections.abc import Iterator
from contextlib import suppress

from bpy.types import Scene

from ...core import FlowgraphError, Input, Player
from ...core.formats.gltf.references import OWNER
from ...core.json_text import parse_json
from ...core.runtime.inputs import MOUSE_KINDS, InputChecker
from ...core.scenario import read_scenario, write_scenario
from ...core.scene.model import NODES
from ..compiling.program import Program
from ..compiling.program_sources import ProgramSource, sources_in
from . import current_session, markers, timeline
from .running_asset import RunningAsset
from .session import Session


def keep(scene: Scene, session: Session) -> None:
    """Store the run of each of a session's programs as its chosen take."""
    sources = {(each.uid, each.instance): each for each in sources_in(scene)}
    for running in session.assets:
        if source := sources.get((running.uid, running.program.instance)):
            holder = source.takes(scene, may_add=True)
            holder.add_take(f"Take {len(holder.takes) + 1}", _as_take(running, source, scene))
    show(scene)


def _as_take(running: RunningAsset, source: ProgramSource, scene: Scene) -> str:
    """Return a run as a scenario for the program that the source gives from now on."""
    inputs, player = running.take_inputs(), running.player
    if running.is_successor:
        # Edits during Play only add to the indices, whereas a new program counts afresh.
        with suppress(FlowgraphError):  # The behaviours have a fault, which the panel shows.
            program = current_session.program_of(source, scene)
            fresh = Player(program.asset, player.state.seed, program.graph_index)
            fresh.state.frame, fresh.state.delta = player.state.frame, player.state.delta
            return write_scenario(fresh, list(_renumbered(inputs, running.program, program)))
    return write_scenario(player, inputs)


def _renumbered(inputs: list[Input], old: Program, new: Program) -> Iterator[Input]:
    """Yield inputs with another program's indices. What it lacks, nothing in it reacts to."""
    places = new.scene_map.places
    nodes = {i: places[place] for place, i in old.scene_map.places.items() if place in places}
    indices = {(NODES, was): now for was, now in nodes.items()}
    for collection, members in old.scene_map.members.items():
        others = enumerate(new.scene_map.members.get(collection, ()))
        known = {(*each.blocks, None, *each.users): index for index, each in others}
        for was, each in enumerate(members):
            if (now := known.get((*each.blocks, None, *map(nodes.get, each.users)))) is not None:
                indices[collection, was] = now
    for given in inputs:
        if given.kind in ("select", "hover", *MOUSE_KINDS) and given.target is not None:
            above = (nodes[each] for each in old.model.ancestry(given.target) if each in nodes)
            if (node := next(above, None)) is not None or given.kind != "select":
                yield given._replace(target=node)
        elif given.kind == "pointer" and (match := OWNER.match(given.target)):
            index = indices.get((match[1], int(match[2])))
            if (pointer := f"{match[1]}/{index}{given.target[match.end() :]}") in new.model.stored:
                yield given._replace(target=pointer)
        else:
            yield given


def load(source: ProgramSource, scene: Scene, name: str, data: bytes) -> None:
    """Add a take. Raises FlowgraphError unless the data is a scenario that fits the program."""
    scenario = read_scenario(parse_json(data))
    program = current_session.program_of(source, scene)
    graph = program.graph_index if scenario.graph is None else scenario.graph
    scenario.journal(InputChecker(program.asset.graph(graph), program.asset.scene_of(graph)))
    source.takes(scene, may_add=True).add_take(name, data.decode(json.detect_encoding(data)))
    show(scene)


def show(scene: Scene) -> None:
    """Bring the markers and the picture in line with the chosen takes."""
    markers.update(scene)
    timeline.follow(scene)

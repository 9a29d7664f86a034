"""Takes: recorded runs, kept with their asset as scenarios."""

import json

from bpy.types import Scene

from ...core.json_text import parse_json
from ...core.runtime.inputs import InputChecker
from ...core.scenario import Scenario, read_scenario
from ..compiling.program import Program
from ..compiling.program_sources import ProgramSource, sources_in
from ..scene_map.blocks import Blocks
from . import current_session, markers, take_targets, timeline
from .session import Session


def keep(scene: Scene, session: Session) -> None:
    """Store the run of each of a session's programs as its chosen take."""
    sources = {(each.uid, each.instance): each for each in sources_in(scene)}
    for running in session.assets:
        if source := sources.get((running.uid, running.program.instance)):
            holder, scenario = source.takes(scene, may_add=True), running.as_take()
            targets = _targets(source, read_scenario(parse_json(scenario)), running.program)
            holder.add_take(f"Take {len(holder.takes) + 1}", scenario, targets)
    show(scene)


def load(source: ProgramSource, scene: Scene, name: str, data: bytes) -> None:
    """Add a take. Raises FlowgraphError unless the data is a scenario that fits the program."""
    scenario = read_scenario(parse_json(data))
    program = current_session.program_of(source, scene)
    graph = program.graph_index if scenario.graph is None else scenario.graph
    scenario.journal(InputChecker(program.asset.graph(graph), program.asset.scene_of(graph)))
    text = data.decode(json.detect_encoding(data))
    source.takes(scene, may_add=True).add_take(name, text, _targets(source, scenario, program))
    show(scene)


def show(scene: Scene) -> None:
    """Bring the markers and the picture in line with the chosen takes."""
    markers.update(scene)
    timeline.follow(scene)


def _targets(source: ProgramSource, take: Scenario, program: Program) -> str:
    """Return what a take's indices stand for. An imported asset's own indices never change."""
    return "" if source.stored else take_targets.describe(take, program, Blocks())

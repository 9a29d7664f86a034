"""Takes: recorded runs, kept with their asset as scenarios."""

import json

from bpy.types import Scene

from ...core.json_text import parse_json
from ...core.runtime.inputs import InputChecker
from ...core.scenario import read_scenario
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
            name = f"Take {len(source.takes(scene, may_add=True).takes) + 1}"
            _add(source, scene, name, running.as_take(), running.program, session.frame)
    show(scene)


def load(source: ProgramSource, scene: Scene, name: str, data: bytes) -> None:
    """Add a take. Raises FlowgraphError unless the data is a scenario that fits the program."""
    scenario = read_scenario(parse_json(data))
    program = current_session.program_of(source, scene)
    graph = program.graph_index if scenario.graph is None else scenario.graph
    scenario.journal(InputChecker(program.asset.graph(graph), program.asset.scene_of(graph)))
    _add(source, scene, name, data.decode(json.detect_encoding(data)), program)
    show(scene)


def show(scene: Scene) -> None:
    """Bring the markers and the picture in line with the chosen takes."""
    markers.update(scene)
    timeline.follow(scene)


def _add(
    source: ProgramSource,
    scene: Scene,
    name: str,
    text: str,
    program: Program,
    frame: float | None = None,
) -> None:
    """Store a take, with what its indices stand for. An imported asset's own never change."""
    targets, blocks = "", Blocks()
    if not source.stored:
        targets = take_targets.describe(read_scenario(parse_json(text)), program, blocks)
    named = take_targets.blocks_in(targets, blocks)
    source.takes(scene, may_add=True).add_take(name, text, targets, named, frame)

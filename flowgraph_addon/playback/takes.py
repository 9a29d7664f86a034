"""Takes: recorded runs, kept with their asset as scenarios."""

import json
from typing import Any

from ...core.json_text import parse_json
from ...core.runtime.inputs import InputChecker
from ...core.scenario import read_scenario
from ..storage.stored import assets_in
from . import markers, timeline
from .session import Session


def keep(scene: Any, session: Session) -> None:
    found = {collection.session_uid: collection.flowgraph for collection in assets_in(scene)}
    for running in session.assets:
        if stored := found.get(running.uid):
            _add(stored, f"Take {len(stored.takes) + 1}", running.as_take())
    show(scene)


def load(stored: Any, scene: Any, name: str, data: bytes) -> None:
    """Raises FlowgraphError unless the file is a scenario that fits the asset."""
    scenario, asset = read_scenario(parse_json(data)), stored.load()
    graph = stored.graph if scenario.graph is None else scenario.graph
    scenario.journal(InputChecker(asset.graph(graph), asset.scene_of(graph)))
    _add(stored, name, data.decode(json.detect_encoding(data)))
    show(scene)


def show(scene: Any) -> None:
    """Bring the markers and the picture in line with the chosen takes."""
    markers.update(scene)
    timeline.follow(scene)


def _add(stored: Any, name: str, scenario: str) -> None:
    take = stored.takes.add()
    take.name, take.scenario = name, scenario
    stored.take, stored.use_take = len(stored.takes) - 1, True

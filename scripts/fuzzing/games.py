"""Cases for Flowlab's levels, choices, files of saved values and Game Saves."""

import json
import re
from contextlib import suppress
from pathlib import Path
from random import Random

import flowgraph_core as fg
from flowgraph_core.formats.flowlab import behaviours
from flowgraph_core.formats.flowlab.choices import choosable, read_choices
from flowgraph_core.formats.flowlab.identity import EXTENSION
from flowgraph_core.formats.flowlab.level import FORMAT
from flowgraph_core.formats.flowlab.level_list import RESETS
from flowgraph_core.formats.flowlab.node_choice import NodeChoice
from flowgraph_core.formats.flowlab.physics_settings import SHAPES
from flowgraph_core.formats.gltf.document import Json
from flowgraph_core.json_text import parse_json

from .damage import FLOATS, ODD, TEXTS, damaged, spliced
from .graphs import flowlab_graph, scene
from .using import command, saved, use, use_json

SOURCE = "formats/flowlab/*.py"
SAVE_PORT, LOAD_PORT = 1, 2


def _payload(r: Random) -> Json:
    """Return random behaviours, mostly without the loops that would use up each frame."""
    root: Json = flowlab_graph(r)
    links = root["data"]["behavior"]["links"]
    if r.random() < 0.9:
        links[:] = (link for link in links if _node_of(link[0]) < _node_of(link[1]))
    return root


def _node_of(port: str) -> int:
    return int(re.split("[nio]", port)[1])


def _game(r: Random) -> Json:
    """Return a .gltf with two levels, and three types of which two have random behaviours."""
    root = scene().json()
    root["nodes"] += [{"mesh": 0, "translation": [r.randrange(3), y, 0]} for y in range(3)]
    types: list[Json] = [
        {"name": "Object", "payload": _payload(r), "nodes": [0, 2]},
        {"name": "a", "payload": _payload(r), "nodes": [1], "template": 3},
        {"name": "Floor", "nodes": [4], "parent": r.choice([None, 1])},
    ]
    for each in types:
        flags = r.sample(["movable", "solid", "collisions", "rotation"], 2)
        each["body"] = {"shape": r.choice(SHAPES), **{key: r.random() < 0.7 for key in flags}}
        each |= {"reset": r.choice(RESETS), "runsWhilePaused": r.random() < 0.3}
    level = {"format": FORMAT, "types": types, "templates": [3], "screen": [16, 12]}
    level["levels"] = [{"name": "a", "nodes": [2]}, {"nodes": [4], "physics": {"drag": 5}}]
    level["media"] = {"sounds": {"a": 0.1}, "framesPerSecond": 24, "showsLooks": r.random() < 0.5}
    return root | {"extensions": {EXTENSION: level}}


def fuzz_levels(r: Random, folder: Path) -> None:
    root = _game(r)
    types = root["extensions"][EXTENSION]["types"]
    payloads = [(each, each.pop("payload", None)) for each in types]
    damaged(r, root["extensions"] if r.random() < 0.7 else root["nodes"], SOURCE)
    for each, payload in payloads:
        each["payload"] = payload
    use_json(r, root, folder)


def fuzz_choices(r: Random, folder: Path) -> None:
    root, types = flowlab_graph(r), {}
    nodes = root["data"]["behavior"]["nodes"]
    for node in r.sample(nodes, 3):
        kind = behaviours.BY_NAME[r.choice(choosable())]
        node |= {"behaviorType": f"logic.{node['id']}", "own": r.choice(ODD)}
        node |= {"inputCount": len(kind.ports[0]), "outputCount": len(kind.ports[1])}
        values = [*ODD, *(each.default for each in kind.settings.values())]
        settings = {
            key: {"key": "own", "meanings": {"1": r.choice(values)}, "value": r.choice(values)}
            for key in kind.settings
            if r.random() < 0.4
        }
        types[node["behaviorType"]] = {"behaviour": kind.name, "settings": settings}
    choices = saved(damaged(r, {"format": 1, "types": types}, SOURCE), folder / "choices.json")
    use(r, saved(root, folder / "case.json"), choices=choices)
    with suppress(fg.FlowgraphError):  # As the editor's panel shows and edits it.
        for node in parse_json(saved(nodes, folder / "nodes.json").read_bytes()):
            shown = NodeChoice(node, read_choices(parse_json(choices.read_bytes())))
            for key in shown.settings:
                shown.key_of(key), shown.value_of(key)
                NodeChoice(node, shown.with_value(key, r.choice([*FLOATS, *TEXTS]))).value_of(key)


def fuzz_saves(r: Random, folder: Path) -> None:
    """Save a game in one run, damage the file or not, and load the game in another run."""
    root = _game(r)
    behaviour = root["extensions"][EXTENSION]["types"][0]["payload"]["data"]["behavior"]
    keyboard, saver = behaviours.BY_NAME["Keyboard"], behaviours.BY_NAME["GameSave"]
    for id_, kind, settings in (
        ("s", keyboard, {"keyCode": ord("S")}),
        ("l", keyboard, {"keyCode": ord("L")}),
        ("g", saver, {}),
    ):
        node = {"id": id_, "x": 0, "y": 0, "behaviorType": f"logic.{kind.type or kind.name}"}
        counts = {"inputCount": len(kind.ports[0]), "outputCount": len(kind.ports[1])}
        behaviour["nodes"].append(node | counts | settings)
    behaviour["links"] += [["so0", f"gi{SAVE_PORT}"], ["lo0", f"gi{LOAD_PORT}"]]
    game, saves = saved(root, folder / "case.gltf"), folder / "saves.json"
    saves.unlink(missing_ok=True)

    def run(key: str) -> str:
        inputs = [{"time": r.choice([0, 0.05, 0.1]), "keyDown": key}]
        setup = [{"clock": r.choice([0, 1.7e9, 1.7e9, -5])}]
        scenario = {"version": 1, "seconds": 0.2, "setup": setup, "inputs": inputs}
        path = saved(scenario, folder / "scenario.json")
        _, text = command("run", game, "--scenario", path, "--saves", saves, "--format", "json")
        return text

    run("KeyS")
    is_whole = r.random() < 0.5
    if saves.exists() and not is_whole:
        content = json.loads(saves.read_bytes())
        values = content["savedValues"]
        for name in [name for name, each in values.items() if isinstance(each, str)]:
            values[name] = " ".join(
                spliced(r, values[name].split(" "), [*TEXTS, *map(str, FLOATS)])
            )
        saved(damaged(r, content, "formats/saves_file.py"), saves)
    assert "stale-save" not in run("KeyL") or not is_whole

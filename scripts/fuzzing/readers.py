"""Cases for the readers of graphs, scenes and scenarios."""

import base64
import json
import struct
from contextlib import suppress
from functools import cache
from math import isfinite
from pathlib import Path
from random import Random
from typing import Any

import flowgraph_core as fg
from blenders import CORPUS
from flowgraph_core import formats
from flowgraph_core.check.assertions import run_scenario
from flowgraph_core.debug.conditions import link_condition
from flowgraph_core.formats.flowlab import expression
from flowgraph_core.formats.flowlab.identity import EXTENSION as FLOWLAB
from flowgraph_core.formats.flowlab.physics_settings import SHAPES
from flowgraph_core.formats.gltf.builder import TYPES
from flowgraph_core.formats.gltf.document import (
    MESHOPT,
    open_container,
    open_document,
    parse_document,
)
from flowgraph_core.formats.gltf.meshopt import FILTERS
from flowgraph_core.formats.stored_copy import without_geometry
from flowgraph_core.json_text import parse_json
from flowgraph_core.scenario import read_scenario, reading, write_scenario

from .bodies import physics_scene
from .damage import FLOATS, INTEGERS, ODD, TEXTS, damaged, spliced, words
from .graphs import (
    KEYS,
    POINTERS,
    babylon_graph,
    condition,
    flowlab_graph,
    formula,
    gltf_graph,
    scene,
)
from .using import EXAMPLES, example, use, use_json


@cache
def samples(*patterns: str) -> list[str]:
    """The JSON of the corpus's smaller files, if it is there."""
    paths = sorted(path for pattern in patterns for path in CORPUS.glob(pattern))
    small = (p for p in paths if p.stat().st_size < 60_000 and ".expected" not in p.name)
    return [json.dumps(open_container(path).json) for path in small]


def fuzz_glb(r: Random, folder: Path) -> None:
    b = scene()
    starts = (
        b.node(
            "animation/start", animation=f"/animations/{i}", startTime=0.0, endTime=1.0, speed=1.0
        )
        for i in range(3)
    )
    b.node("event/onStart").to(b.sequence(*starts))
    data = b.save(path := folder / "case.glb").read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    root, rest = json.loads(data[20:end]), data[end:]
    graph = root.pop("extensions")
    text = json.dumps({"extensions": graph} | damaged(r, root, "formats/gltf/*.py")).encode()
    head = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON")
    raw = bytearray(head + text + rest)
    for _ in range(r.choice([0, 0, 1, 3])):
        at = r.choice([4 * r.randrange(5), 20 + len(text) + 4 * r.randrange(len(rest) // 4)])
        word = r.choice([0, 7, len(raw) - r.randrange(30), 2**32 - 1, 0x7F800000, 0x7F7FFFFF])
        struct.pack_into("<I", raw, r.choice([at, at, r.randrange(len(raw) - 4)]), word)
    path.write_bytes(raw[: r.randrange(len(raw))] if r.random() < 0.05 else raw)
    use(r, path)
    with suppress(fg.FlowgraphError):  # As Blender's import stores it.
        formats.read(parse_document(without_geometry(open_document(path)).encode()))


def fuzz_meshopt(r: Random, folder: Path) -> None:
    b, count = fg.Builder(nodes=[{}]), r.choice([1, 17, 256])
    clip = b.animation("/nodes/0/rotation", range(count), b.accessor([(0, 0, 0, 1)] * count, "h"))
    start = b.node("animation/start", animation=clip, startTime=0.0, endTime=9.0, speed=30.0)
    b.node("event/onStart").to(start)
    # Version 1, with literal deltas, and then a tail that ends with the two channel modes.
    data = bytearray(b"\xa1\xff\xff" + r.randbytes(8 * count + 22))
    data += bytes(r.choices([0, 1, 2, 0x72], k=2))
    for _ in range(r.choice([0, 0, 1, 3])):
        data[r.choice([0, 1, 2, r.randrange(len(data))])] = r.choice([0xA0, r.randrange(256)])
    root, uri = b.json(), f"data:;base64,{base64.b64encode(data).decode()}"
    root["buffers"].append({"uri": uri, "byteLength": len(data)})
    root["accessors"][0]["normalized"] = True
    extension = {"buffer": 1, "byteLength": len(data), "byteStride": 8, "count": count}
    options = {"mode": "ATTRIBUTES", "filter": r.choice(["NONE", *FILTERS])}
    root["bufferViews"][0]["extensions"] = {r.choice(MESHOPT): extension | options}
    damaged(r, root["bufferViews"], "formats/gltf/meshopt.py")
    use_json(r, root, folder)


def fuzz_gltf(r: Random, folder: Path) -> None:
    older = samples("khronos/tests/*/*.glb", "older/*.glb")
    root = json.loads(r.choice(older)) if older and r.random() < 0.2 else gltf_graph(r).json()
    damaged(r, root["extensions"], "formats/gltf/**/*.py")
    use_json(r, root, folder)


def fuzz_babylon(r: Random, folder: Path) -> None:
    saved = [(EXAMPLES / "walker.babylon.json").read_text("utf-8"), *samples("babylon/cases/*")]
    root = json.loads(r.choice(saved)) if r.random() < 0.3 else babylon_graph(r)
    use_json(r, damaged(r, root, "formats/babylon/**/*.py"), folder, r.random() < 0.3)


def fuzz_flowlab(r: Random, folder: Path) -> None:
    saved = [(EXAMPLES / "walker.flowlab.json").read_text("utf-8"), *samples("flowlab/*.json")]
    root = json.loads(r.choice(saved)) if r.random() < 0.3 else flowlab_graph(r)
    if r.random() < 0.3:  # As a level, the way that Blender stores it.
        types = [{"name": "Object", "payload": root, "nodes": [0]}]
        types += [{"name": "a", "parent": 0, "nodes": [1], "template": 1}]
        for each in types:
            flags = r.sample(["movable", "solid", "collisions", "rotation"], 2)
            each["body"] = {"shape": r.choice(SHAPES), **{key: r.random() < 0.7 for key in flags}}
        level = {"format": r.choice([1, 2, 2]), "types": types}
        root = scene().json() | {"extensions": {FLOWLAB: level}}
    damaged(r, root.get("extensions", root), "formats/flowlab/**/*.py")
    use_json(r, root, folder, r.random() < 0.3)


def fuzz_templates(r: Random, folder: Path) -> None:
    pieces = [*TEXTS, *"[]{}~*", "[[", "}}", "~0", "~1", "[n]", "{r}", "[m]", "00", "0\n", "9" * 11]
    pieces += [part for word in words("formats/gltf/structure.py") for part in word.split("/")]
    pointer, type_ = r.choice(list(POINTERS.items()))
    parts = spliced(r, pointer.split("/"), pieces)
    text = "/".join(parts) + r.choice(["", "", "", ".length", r.choice(pieces)])
    root = gltf_graph(r, {text: r.choice([type_, r.choice(TYPES)])}).json()
    use_json(r, root, folder)
    with suppress(LookupError):
        fg.Player(example("all_lit.glb")).get(text)


def fuzz_expressions(r: Random, _folder: Path) -> None:
    pieces = [*TEXTS, *"()?:,;.-!=<[]'\\", "1e", "0x", "not", "lambda:", "f'{", "Math.", "9" * 400]
    for _ in range(20):
        try:
            compute = expression.parse(" ".join(spliced(r, formula(r).split(), pieces)))
        except ValueError:
            continue
        assert isfinite(compute(r.choices(FLOATS, k=6), lambda _: 0.5))
    player = fg.Debugger(example(r.choice(["all_lit.glb", "walker.flowlab.json"])))
    for _ in range(20):
        text = r.choice(["", " "]).join(spliced(r, condition(r).split(), pieces))
        try:
            holds = link_condition(player, r.randrange(len(player.graph.nodes)), text)
        except ValueError as why:
            assert type(why) is ValueError
            continue
        player.tick()
        bool(holds())


def fuzz_physics(r: Random, folder: Path) -> None:
    root = physics_scene(r, r.choice([0, 0.1, 0.5])).json()
    kept = {"buffers": root.pop("buffers")}
    graph = root["extensions"].pop("KHR_interactivity")
    if r.random() < 0.7:
        root = damaged(r, root, "formats/gltf/physics/*.py")
    if isinstance(root.get("extensions"), dict):
        root["extensions"]["KHR_interactivity"] = graph
    use_json(r, root | kept, folder)
    with suppress(fg.FlowgraphError):
        without_geometry(open_document(folder / "case.json"))


def fuzz_scenarios(r: Random, folder: Path) -> None:
    (path := folder / "case.json").write_text(
        json.dumps(r.choice([gltf_graph(r).json(), babylon_graph(r), flowlab_graph(r)]))
    )
    asset = example("all_lit.glb") if r.random() < 0.2 else fg.load(path)
    point, values = r.choices(FLOATS, k=3), [r.choice(ODD), r.choice(FLOATS), [1, 2, 3], "a"]
    given: dict[str, list[Any]] = {key: [0, 1] for key in words("scenario/reading.py")}
    given |= {"keyDown": KEYS, "keyUp": KEYS, "text": TEXTS, "modifiers": [["shift"]]}
    given |= {"send": ["ping", 0], "event": ["ping"], "values": [{}, {"x": r.choice(values)}]}
    given |= {"pointer": ["/nodes/0/translation"], "value": [point, *values], "equals": values}
    given |= {"camera": [{"position": point}], "point": [point], "origin": [point]}
    given |= {"repeat": [True], "fromScene": [True]}

    def entries(table: dict[str, set[str]], **timed: float) -> list[Any]:
        chosen = r.choices(sorted(table), k=r.randrange(3))
        keys = ([kind, *sorted(table[kind])] for kind in chosen)
        return [{key: r.choice(given[key]) for key in each} | timed for each in keys]

    root = {"version": 1, "seed": r.choice(INTEGERS), "step": 0.05, "graph": 0, "seconds": 0.3}
    parts = {"setup": entries(reading.SETUP_KEYS), "inputs": entries(reading.INPUT_KEYS, time=0.1)}
    parts["expect"] = entries(reading.EXPECTATION_KEYS, time=0.2)
    text = json.dumps(damaged(r, root | parts, "scenario/*.py")).replace(" Infinity", " 1e999")
    with suppress(fg.FlowgraphError):
        scenario = read_scenario(parse_json(text))
        if (scenario.last_frame() or 0) > 1000 or scenario.step < 0.005:
            return  # A long run is what it asks for.
        player = fg.Player(asset, scenario.seed, scenario.graph)
        player.replace_future(scenario.journal(player.inputs))
        player.replay(3)
        read_scenario(json.loads(write_scenario(player)))
    run_scenario(asset, "case", text)

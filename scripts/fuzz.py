"""Give the readers random and damaged input. Needs flowgraph_core installed.

A case is made from the operations' own definitions, an example or a file of the corpus, and is
then damaged. Anything but a FlowgraphError or a diagnostic is a find, and so is a slow case.
The target and the number of a case make it again. Exits with 1 if there are finds.
"""

import argparse
import ast
import faulthandler
import json
import struct
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import cache
from itertools import count
from math import inf, isfinite, nan
from pathlib import Path
from random import Random
from time import monotonic, process_time
from typing import Any
from unittest.mock import patch

import flowgraph_core as fg
from blenders import CORPUS, PROJECT
from flowgraph_core import Builder, Typed, formats, limits
from flowgraph_core.check import exercise
from flowgraph_core.check.assertions import run_scenario
from flowgraph_core.check.checker import Check
from flowgraph_core.check.reports import REPORTS
from flowgraph_core.debug.conditions import link_condition
from flowgraph_core.formats.babylon.catalogue import BLOCKS
from flowgraph_core.formats.babylon.properties import ROWS
from flowgraph_core.formats.babylon.values import DEFAULTS
from flowgraph_core.formats.flowlab import expression, kinds
from flowgraph_core.formats.flowlab import limits as flowlab_limits
from flowgraph_core.formats.gltf.builder import LINEAR, TYPES, Node
from flowgraph_core.formats.gltf.document import open_container, open_document, parse_document
from flowgraph_core.formats.gltf.pack import pack
from flowgraph_core.formats.gltf.upgrade import upgrade
from flowgraph_core.formats.json_text import parse_json
from flowgraph_core.graph import Sockets
from flowgraph_core.ops import REGISTRY
from flowgraph_core.scenario import Monitor, read_scenario, reading, write_scenario
from flowgraph_core.usage import handled_nodes, used, written_pointers
from flowgraph_core.values import WIDTHS, to_text

SLOW_SECONDS, HUNG_SECONDS = 2.0, 120.0
FAULTS = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError, MemoryError, OSError),
    *(RuntimeError, StopIteration, TypeError, ValueError, Warning, struct.error),
)
"""Any other exception ends the run."""
EXAMPLES, CORE = PROJECT / "examples", PROJECT / "core"
INTEGERS = [0, 1, 1, 2, 3, -1, 31, 32, 1000, 2**31 - 1, -(2**31)]
FLOATS = [0.0, -0.0, 1.0, 1.0, -1.0, 0.5, 0.02, 2.0, 3.0, 1e-320, 1e-9, 1e18, 1e154, 1e308, -1e308]
TEXTS = ["", "a", "0", "1", "-1", "1e999", "NaN", "²", "٣", "\0", "\ud800", "<&{a}]", "9" * 5000]
ODD: list[Any] = [None, True, False, [], {}, [[]], [None], [{}], {"value": []}]
ODD += [2**32, 10**299, 10**400, *INTEGERS, *FLOATS, *TEXTS, inf, -inf, nan]
KEYS = ["KeyA", "Space", "ArrowRight"]
OLDER_OUTPUTS = {"lastDelay": "lastDelayIndex", "selectedNode": "selectedNodeIndex"}
POINTERS = {
    "/nodes/[n]/translation": "float3",
    "/nodes/{r}/rotation": "float4",
    "/nodes/[n]/globalMatrix": "float4x4",
    "/nodes/[n]/children/[m]": "ref",
    "/nodes/[n]/weights/[m]": "float",
    "/nodes/[n]/weights.length": "int",
    "/nodes/0/extensions/KHR_node_visibility/visible": "bool",
    "/materials/[n]/pbrMetallicRoughness/baseColorFactor": "float4",
    "/animations/{r}/extensions/KHR_interactivity/playhead": "float",
    "/extensions/KHR_interactivity/delays/{r}": "ref",
}


@cache
def words(path: str) -> list[str]:
    """The short strings in some of the product's source: the keys and names that it looks for."""
    trees = (ast.parse(file.read_bytes()) for file in CORE.glob(path))
    nodes = (node for tree in trees for node in ast.walk(tree))
    texts = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    return sorted(text for text in texts if len(text) < 40 and " " not in text)


@cache
def samples(*patterns: str) -> list[str]:
    """The JSON of the corpus's smaller files, if it is there."""
    paths = sorted(path for pattern in patterns for path in CORPUS.glob(pattern))
    small = (p for p in paths if p.stat().st_size < 60_000 and ".expected" not in p.name)
    return [json.dumps(open_container(path).json) for path in small]


def places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def damaged(r: Random, root: Any, source: str) -> Any:
    """With a few values dropped, doubled, moved or replaced."""
    every = list(places(root))
    for owner, key in r.choices(every, k=r.choice([0, 0, 1, 1, 1, 2, 3, 8])):
        other, other_key = r.choice(every)
        with suppress(LookupError):  # An earlier change has removed it.
            word, old = r.choice(words(source)), owner[key]
            new = r.choice([word, [old], {word: old}, other[other_key], *r.choices(ODD, k=5)])
            new, how = deepcopy(new), r.random()
            if how < 0.15:
                del owner[key]
            elif how < 0.3 and isinstance(owner, dict):
                owner[word] = new
            elif how < 0.3:
                owner.append(deepcopy(old))
            else:
                owner[key] = old + r.choice([-1, 1]) if how < 0.5 and type(old) is int else new
    return root


def spliced(r: Random, parts: list[str], pieces: list[str]) -> list[str]:
    for _ in range(r.choice([0, 1, 1, 2, 5])):
        at = r.randint(0, len(parts))
        parts[at : at + r.randrange(2)] = [r.choice(pieces)] * r.choice([0, 1, 1, 1, 2, 60, 250])
    return parts


def scene() -> Builder:
    b = Builder(materials=[{"name": "a", "pbrMetallicRoughness": {}}])
    part = {"attributes": {"POSITION": b.accessor([(0.0, 0.0, 0.0), (1.0, 1.0, 1.0)])}}
    b.add("meshes", {"primitives": [part | {"material": 0, "targets": [{}, {}]}]})
    b.add("nodes", {"name": "a", "mesh": 0, "children": [1], "scale": [1, 2, 3]})
    b.add("nodes", {"name": "b", "mesh": 0, "extensions": {"KHR_node_visibility": {}}})
    b.animation("/nodes/0/translation", [0.0, 0.1], [(0.0, 0.0, 0.0), (1.0, 2.0, 3.0)])
    b.animation("/nodes/1/rotation", [0.0, 0.1], [(0.0, 0.6, 0.0, 0.8)] * 6, "CUBICSPLINE")
    turns = b.accessor([0, 255, 9, 0], "B", normalized=True)
    b.animation("/nodes/1/weights", [0.0, 0.1], turns, "STEP")
    view = {"bufferView": b.root["accessors"][turns]["bufferView"]}
    sparse = {"count": 1, "indices": view | {"componentType": 5121}, "values": view}
    b.root["accessors"][turns]["sparse"] = sparse
    return b


def gltf_graph(r: Random, pointers: dict[str, str] = POINTERS) -> Builder:
    b = scene()
    pool: dict[str, list[Any]] = {type_: [] for type_ in TYPES}
    exits: list[tuple[Node, str]] = []

    is_older = r.random() < 0.3

    def value(type_: str) -> Any:
        type_ = "int" if is_older and type_ == "ref" else type_
        if pool[type_] and r.random() < 0.7:
            return r.choice(pool[type_][-3:])
        if type_ in WIDTHS:
            numbers = r.choices([*FLOATS, inf, nan], k=WIDTHS[type_])
            finite = tuple(each if isfinite(each) else 0.0 for each in numbers)
            return numbers[0] if type_ == "float" else Typed(type_, finite)
        refs = ["/nodes/1", "/animations/0", "/animations/1", "/animations/2"]
        return r.choice({"int": INTEGERS, "bool": [True, False], "ref": refs}[type_])  # type: ignore[arg-type]

    def add(op: str, config: dict[str, Any], sockets: Sockets, **more: Any) -> None:
        node = b.node(op, config, **{name: value(t) for name, t in sockets.inputs.items()}, **more)
        for name, type_ in sockets.outputs.items():
            if is_older and name in OLDER_OUTPUTS:
                name, type_ = OLDER_OUTPUTS[name], "int"
            pool[type_].append(node[name])
            if not (sockets.flow_inputs or sockets.flow_outputs):
                add("debug/log", {"message": "{x}", "severity": 0}, action(), x=node[name])
        for entry in sockets.flow_inputs:
            if exits:
                source, name = exits.pop(r.randrange(len(exits)))
                source.to(**{name: node[entry]})
        exits.extend((node, name) for name in sockets.flow_outputs)

    def action(**inputs: str) -> Sockets:
        return Sockets(inputs, {}, ("in",), ("out",))

    event = {"event": b.event("ping", x=0.0)}
    for name, config in (("onStart", {}), ("onTick", {}), ("receive", event)):
        add(f"event/{name}", config, Sockets(flow_outputs=("out",)))
    known = [op for op in REGISTRY.values() if not op.name.startswith(("babylon", "flowlab"))]
    plain = [(op, s) for op in known for s in op.overloads or [op.sockets] if type(s) is Sockets]
    plain = [(op, s) for op, s in plain if "FLOWGRAPH" not in str(op.extension)]
    flowing = [(op, s) for op, s in plain if s.flow_inputs or s.flow_outputs]
    for _ in range(r.randrange(1, 10)):
        op, sockets = r.choice(r.choice([plain, flowing]))
        add(op.name, {"nodeIndex": 0} if "nodeIndex" in op.settings else {}, sockets)
        pointer, type_ = r.choice(list(pointers.items()))
        taken = {n: t for n, t in (("n", "int"), ("m", "int"), ("r", "ref")) if n + "]" in pointer}
        taken |= {"r": "ref"} if "{r}" in pointer else {}
        where, variable = {"pointer": pointer, "type": TYPES.index(type_)}, len(b.variables)
        b.variable(f"v{variable}", Typed(type_))
        easing = {"variable": variable, "useSlerp": type_ == "float4"}
        gate = Sockets({}, {}, ("in",), ("0", "1", "2"))
        match r.randrange(9):
            case 0 | 1:
                add("pointer/get", where, Sockets(taken, {"value": type_}))
            case 2:
                add("pointer/set", where, action(value=type_, **taken))
            case 3 if type_ in WIDTHS:
                timed = action(value=type_, duration="float", p1="float2", p2="float2", **taken)
                add("pointer/interpolate", where, timed)
            case 4 if type_ in WIDTHS:
                add("variable/interpolate", easing, action(value=type_, duration="float"), **LINEAR)
            case 5:
                add("variable/set", {"variables": variable}, action(**{str(variable): type_}))
                add("variable/get", {"variable": variable}, Sockets({}, {"value": type_}))
            case 6:
                add("event/send", event, action(x="float"))
            case 7:
                add("flow/multiGate", {"isRandom": True, "isLoop": r.random() < 0.5}, gate)
            case _:
                add("flow/sequence", {}, gate)
    return b


def babylon_value(r: Random, depth: int = 0) -> Any:
    name, example = r.choice(list(DEFAULTS.items()))
    if isinstance(example, tuple):
        example = r.choices([*FLOATS, None], k=len(example))
    classes = ["Mesh", "Mesh", "PBRMaterial", "AnimationGroup", "PointLight", "StaticSound"]
    label = r.choice("ab")
    paths = [key for rows in ROWS.values() for key in rows]
    return r.choice(
        [
            {"className": name, "value": example},
            {"className": "FlowGraphInteger", "value": r.choice(INTEGERS)},
            {"className": r.choice(classes), "id": label, "name": label},
            {"className": "Mesh", "id": label, "name": label},
            r.choice(paths) + r.choice(["", "", ".x", ".r", f".{r.choice(paths)}"]),
            [babylon_value(r, 1) for _ in range(0 if depth else r.randrange(4))],
            r.choice([label, True, False, *KEYS]),
            r.choice(FLOATS),
            r.choice(ODD),
        ]
    )


def babylon_graph(r: Random) -> Any:
    blocks: list[Any] = []
    points: dict[str, list[Any]] = {"dataOutputs": [], "signalOutputs": []}

    def add(name: str, config: dict[str, Any]) -> None:
        try:
            shape = BLOCKS[name].shape(config)
        except FAULTS:  # It is made for values that the reader has checked.
            shape = BLOCKS[name].shape({})
        sides = {"dataInputs": shape.inputs, "signalInputs": shape.entries}
        sides |= {"dataOutputs": shape.outputs, "signalOutputs": shape.exits}
        blocks.append({"className": name, "uniqueId": str(len(blocks)), "config": config})
        for side, names in sides.items():
            own: list[Any] = [
                {"name": each, "uniqueId": f"{len(blocks)} {side} {each}"} for each in names
            ]
            blocks[-1][side] = own
            sources = points.get(side.replace("In", "Out"), []) if "In" in side else []
            for point in own:
                if sources and (side == "signalInputs" or r.random() < 0.4):
                    chosen = r.choice(sources[-4:] if side == "dataInputs" else sources)
                    point["connectedPointIds"] = [chosen["uniqueId"]]
                elif side == "dataInputs" and r.random() < 0.8:
                    point["defaultValue"] = babylon_value(r)
            points.get(side, []).extend(own)

    add("FlowGraphSceneTickEventBlock", {})
    add("FlowGraphSceneReadyEventBlock", {})
    families = sorted({each.family for each in BLOCKS.values()})
    for family in r.choices(r.sample(families, 3), k=r.randrange(1, 8)):
        name = r.choice([name for name, each in BLOCKS.items() if each.family == family])
        keys = r.choices(words(f"formats/babylon/blocks/{family}.py") or ["a"], k=r.randrange(20))
        config = {key: r.choice([babylon_value(r), r.choice(keys)]) for key in keys}
        add(name, {"variable": "a", "eventId": "ping"} | config)
        add("FlowGraphConsoleLogBlock", {})
    if r.random() < 0.1:  # A signal loop.
        entry = blocks[-1]["signalInputs"][0]
        entry["connectedPointIds"].append(points["signalOutputs"][-1]["uniqueId"])
    contexts = [{"_userVariables": {"a": babylon_value(r)}} for _ in range(r.choice([1, 1, 2]))]
    graph = {"allBlocks": blocks, "executionContexts": contexts}
    return {"_flowGraphs": [graph], "dispatchEventsSynchronously": r.random() < 0.7}


def flowlab_graph(r: Random) -> Any:
    every = [*kinds.KNOWN.values(), *kinds.INFERRED.values()]
    sources = [kind for kind in every if kind.name in ("Always", "Once", "Number", "Text")]
    nodes, inputs, outputs = [], list[str](), list[str]()
    for index, kind in enumerate([*sources, *r.choices(every, k=r.randrange(1, 10))]):
        node: dict[str, Any] = {"id": f"n{index}", "x": r.randrange(9), "y": r.randrange(9)}
        node |= {"behaviorType": f"logic.{kind.type or kind.name}", "v": r.choice([1, 2, 3])}
        node |= {"inputCount": len(kind.ports[0]), "outputCount": len(kind.ports[1])}
        for key, setting in kind.settings.items():
            word = r.choice(words("formats/flowlab/behaviours/*.py"))
            likely = [setting.default, "Object", "a", True, [1, "a"], word, r.randrange(5)]
            node[key] = r.choice([*likely, r.choice(FLOATS), r.choice(TEXTS), formula(r)])
        nodes.append(node)
        inputs += [f"n{index}i{place}" for place in range(node["inputCount"])]
        outputs += [f"n{index}o{place}" for place in range(node["outputCount"])]
    links = [[r.choice(outputs), each] for each in inputs * 2 if r.random() < 0.6]
    return {"data": {"behavior": {"v": "3", "nodes": nodes, "links": links}}}


def formula(r: Random, depth: int = 3) -> str:
    if not depth or r.random() < 0.2:
        return str(r.choice([*"ABF", *expression.CONSTANTS, "Math.random()", "0xff", *FLOATS]))
    a, b, c = (formula(r, depth - 1) for _ in range(3))
    name, (arity, _) = r.choice(list(expression.FUNCTIONS.items()))
    call, sign = f"{name}( {' , '.join([a, b][:arity])} )", r.choice(list(expression.BINARY))
    return r.choice([call, f"{a} {sign} {b}", f"( {a} ? {b} : {c} )", f"! {a}", f"- {a}"])


def condition(r: Random, depth: int = 3) -> str:
    if not depth or r.random() < 0.2:
        names = ["value", "moves", "score", "frame", "null", "Infinity", "get(0)", "1j", "b'a'"]
        return str(r.choice([*names, "get('/nodes/0/scale')", "...", "9" * 40, *FLOATS]))
    a, b = condition(r, depth - 1), condition(r, depth - 1)
    sign = r.choice(["<", "==", ">=", "and", "or", ","])
    return r.choice([f"( {a} {sign} {b} )", f"abs( {a} )", f"isNaN( {a} )", f"( {a} ).z", f"- {a}"])


def use(r: Random, path: Path, scene: Path | None = None) -> None:
    """All that the commands do with a file."""
    with suppress(fg.FlowgraphError):
        check = Check(str(path), formats.open_asset(path, scene))
        for index in (index for index, graph in enumerate(check.asset.graphs) if graph):
            kind = r.choice([fg.Player, fg.Player, fg.Debugger])
            check.add(play(r, kind(check.asset, 0, index)))
        if r.random() < 0.05:
            check.play(0, {})
        "".join(r.choice(list(REPORTS.values()))([check.result])).encode()
    with suppress(fg.FlowgraphError):
        upgrade(path, path.with_stem("upgraded"))


def play(r: Random, player: fg.Player) -> Iterator[fg.Diagnostic]:
    graph, model, monitor = player.graph, player.asset.scene, Monitor(player)
    written_pointers(graph), used(graph, "keys"), handled_nodes(graph, model, "clicks")
    for _ in range(8):
        player.tick(r.choice([1 / 60, 1 / 60, 0.3]))
        if model.nodes:
            r.choice([player.select, player.hover, player.press, player.release, player.move])(  # type: ignore[operator]
                r.randrange(len(model.nodes))
            )
        r.choice([player.key_down, player.key_up])(r.choice(KEYS))  # type: ignore[operator]
        if graph.events:
            player.send(r.randrange(len(graph.events)))
        list(map(str, player.outbox.drain())), list(map(to_text, player.variables))
        yield from monitor.news()


def use_json(r: Random, root: Any, folder: Path, has_scene: bool = False) -> None:
    # Python writes infinity as a word, which is not JSON.
    (folder / "case.json").write_text(json.dumps(root).replace(" Infinity", " 1e999"))
    use(r, folder / "case.json", scene().save(folder / "scene.glb") if has_scene else None)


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
        formats.read(parse_document(pack(open_document(path)).encode()))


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
        root = scene().json() | {"extensions": {formats.FLOWLAB: {"format": 1, "types": types}}}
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


@cache
def example(name: str) -> fg.Asset:
    return fg.load(EXAMPLES / name)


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
        player.journal = scenario.journal(player.inputs)
        player.replay(3)
        read_scenario(json.loads(write_scenario(player)))
    run_scenario(asset, "case", text)


TARGETS: dict[str, Callable[[Random, Path], None]] = {
    name.removeprefix("fuzz_"): each for name, each in globals().items() if name[:5] == "fuzz_"
}


def run_case(target: str, number: int, folder: Path) -> None:
    """With small budgets, as many of the graphs never end."""
    with (
        patch.multiple(limits, ACTIVATIONS_PER_FRAME=3000, QUEUED_EVENTS=1000),
        patch.multiple(flowlab_limits, EVALUATIONS_PER_FRAME=1000),
        patch.multiple(exercise, QUIET_FRAMES=2, GAP_FRAMES=1, CLOSING_FRAMES=2, ROUNDS=1),
        warnings.catch_warnings(action="error"),
    ):
        TARGETS[target](Random(f"{target} {number}"), folder)


def fuzz(target: str, first: int, seconds: float, folder: Path) -> int:
    """Prints each kind of find once, and returns how many kinds there were."""
    deadline, start, finds = monotonic() + seconds, process_time(), set()
    for number in count(first):
        faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
        (folder / "number").write_text(str(number))
        began = process_time()
        try:
            run_case(target, number, folder)
        except FAULTS as fault:
            last = traceback.extract_tb(fault.__traceback__)[-1]
            if (kind := f"{last.filename}:{last.lineno}") not in finds:
                finds.add(kind)
                print(f"{target} {number}:", *traceback.format_exception(fault, limit=-3))
        if (took := process_time() - began) > SLOW_SECONDS:
            finds.add("slow")
            print(f"{target} {number}: took {took:.1f} s")
        if monotonic() > deadline:
            break
    work = f"{number - first + 1:,} cases in {process_time() - start:.0f} s of processor time"
    print(f"{target}: {work}, {len(finds)} kinds of find", flush=True)
    return len(finds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", action="append", choices=TARGETS, help="one target; may be repeated")
    add("--seconds", type=float, default=600, help="for each target; 0 runs one case")
    add("--first", type=int, default=0, help="the number of the first case")
    add("--keep", type=Path, help="a folder in which to leave the last case and its number")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = options.keep or Path(name)
        folder.mkdir(parents=True, exist_ok=True)
        finds = [fuzz(t, options.first, options.seconds, folder) for t in options.only or TARGETS]
    return int(any(finds))


if __name__ == "__main__":
    sys.exit(main())

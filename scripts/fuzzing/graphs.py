"""Random graphs and expressions, made from the operations' own definitions."""

from math import inf, isfinite, nan
from random import Random
from typing import Any

from flowgraph_core import Builder, Typed
from flowgraph_core.formats.babylon.blocks import BLOCKS
from flowgraph_core.formats.babylon.properties import PROPERTIES
from flowgraph_core.formats.babylon.values import DEFAULTS
from flowgraph_core.formats.flowlab import behaviours, expression
from flowgraph_core.formats.gltf.builder import LINEAR, TYPES, BuilderNode
from flowgraph_core.graph import Sockets
from flowgraph_core.ops import REGISTRY
from flowgraph_core.values import WIDTHS

from .damage import FAULTS, FLOATS, INTEGERS, ODD, TEXTS, words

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
    exits: list[tuple[BuilderNode, str]] = []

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
    paths = [key for rows in PROPERTIES.values() for key in rows]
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
            shape = BLOCKS[name].sockets(config)
        except FAULTS:  # It is made for values that the reader has checked.
            shape = BLOCKS[name].sockets({})
        sides = {"dataInputs": shape.inputs, "signalInputs": shape.signal_inputs}
        sides |= {"dataOutputs": shape.outputs, "signalOutputs": shape.signal_outputs}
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
    every = [*behaviours.KNOWN.values(), *behaviours.INFERRED.values()]
    sources = [kind for kind in every if kind.name in ("Always", "Once", "Number", "Text")]
    nodes, inputs, outputs = [], list[str](), list[str]()
    for index, kind in enumerate([*sources, *r.choices(every, k=r.randrange(1, 10))]):
        node: dict[str, Any] = {"id": f"n{index}", "x": r.randrange(9), "y": r.randrange(9)}
        node |= {"behaviorType": f"logic.{kind.type or kind.name}", "v": r.choice([1, 2, 3])}
        node |= {"inputCount": len(kind.ports[0]), "outputCount": len(kind.ports[1])}
        for key, setting in kind.settings.items():
            if not kind.type and r.random() < 0.6:  # One unreadable value disables such a node.
                continue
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

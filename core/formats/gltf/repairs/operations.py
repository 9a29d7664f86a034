"""Repairs to operations that were named, declared or configured differently."""

from collections.abc import Container

from ....graph import Sockets
from ....ops import REGISTRY
from ....ops.log import PIECE
from ....values import BOOL, INT, as_int
from ..document import Json, dig
from ..properties import PHYSICS
from .graph_json import GraphJson, members, setting

RENAMED = {
    "math/e": "math/E",
    "math/pi": "math/Pi",
    "math/inf": "math/Inf",
    "math/nan": "math/NaN",
    "math/isnan": "math/isNaN",
    "math/isinf": "math/isInf",
    "math/matmul": "math/matMul",
    "variable/setMultiple": "variable/set",
}
PICK_HANDLERS = ("event/onSelect", "event/onHoverIn", "event/onHoverOut")
INDEX_OUTPUTS = {"selectedNodeIndex": INT, "hoverNodeIndex": INT}


def rename(graph: GraphJson) -> None:
    """Give operations that have an earlier name their current one."""
    for index, declaration in members(graph.source, "declarations"):
        if "extension" not in declaration and (name := RENAMED.get(str(declaration.get("op")))):
            declaration["op"] = name
            graph.rewritten.add(index)
            graph.note("operation-name", "declarations", index, "op")


def declare_pick_handlers(graph: GraphJson) -> None:
    """Complete a select or hover declaration that lacks some of the event's outputs.

    By the letter its handlers never fire, but viewers run them, so a valid graph is repaired too.
    """
    for index, declaration in members(graph.source, "declarations"):
        if declaration.get("op") not in PICK_HANDLERS or "inputValueSockets" in declaration:
            continue
        op = REGISTRY[declaration["op"]]
        assert isinstance(op.sockets, Sockets)
        current, known = op.sockets.outputs, {**op.sockets.outputs, **INDEX_OUTPUTS}
        given = {
            id_: graph.signature(each) for id_, each in members(declaration, "outputValueSockets")
        }
        is_ours = declaration.get("extension", op.extension) == op.extension
        if not is_ours or any(known.get(name) != type_ for name, type_ in given.items()):
            continue
        is_old = "extension" not in declaration or not given or not given.keys() <= current.keys()
        if is_old or given != current:
            outputs = {name: {"type": graph.type_index(type_)} for name, type_ in current.items()}
            declaration.update(extension=op.extension, outputValueSockets=outputs)
            graph.rewritten.add(index)
            graph.note("pick-declaration", "declarations", index, is_fault=is_old)


def complete_physics(graph: GraphJson) -> None:
    """Declare the sockets of the physics operations in full, and fill in their optional inputs."""
    names = []
    for index, declaration in members(graph.source, "declarations"):
        name = graph.op({"declaration": index}) if declaration.get("extension") == PHYSICS else ""
        if not name or not isinstance(sockets := REGISTRY[name].sockets, Sockets):
            continue
        names.append(name)
        for side, wanted in (("input", sockets.inputs), ("output", sockets.outputs)):
            key = f"{side}ValueSockets"
            given = {id_: graph.signature(each) for id_, each in members(declaration, key)}
            if given != wanted and all(wanted.get(id_) == type_ for id_, type_ in given.items()):
                declaration[key] = {id_: {"type": graph.type_index(t)} for id_, t in wanted.items()}
                graph.rewritten.add(index)
                graph.note("physics-sockets", "declarations", index, is_fault=False)
    for index, node in graph.using(*names) if names else ():
        op = REGISTRY[graph.op(node)]
        assert isinstance(op.sockets, Sockets)
        for id_, value in op.defaults.items():
            if isinstance(values := node.setdefault("values", {}), dict) and id_ not in values:
                items = list(value) if isinstance(value, tuple) else [value]
                values[id_] = {"type": graph.type_index(op.sockets.inputs[id_]), "value": items}
                graph.note("physics-sockets", "nodes", index, is_fault=False)


def merge_declarations(graph: GraphJson) -> None:
    """Drop the declarations that repairs have made equal to another."""
    declarations = graph.array("declarations")
    names = [graph.op({"declaration": index}) for index in range(len(declarations))]
    first = {name: index for index, name in reversed(list(enumerate(names)))}
    duplicates = {
        index
        for index, name in enumerate(names)
        if name and first[name] != index and graph.rewritten & {index, first[name]}
    }
    if not duplicates:
        return
    kept = [index for index in range(len(declarations)) if index not in duplicates]
    moved: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    moved |= {duplicate: moved[first[names[duplicate]]] for duplicate in duplicates}
    declarations[:] = [declarations[index] for index in kept]
    for _, node in graph.nodes:
        if (old := as_int(node.get("declaration"))) in moved:
            node["declaration"] = moved[old]


def list_set_variables(graph: GraphJson) -> None:
    """Turn the single `variable` of an older variable/set into a list of `variables`."""
    for index, node in graph.using("variable/set"):
        variable = setting(node, "variable")
        if variable is None or "variables" in node["configuration"]:
            continue
        node["configuration"]["variables"] = node["configuration"].pop("variable")
        if dig(node, "values/value") is not None:
            number = as_int(variable)
            node["values"][str(variable if number is None else number)] = node["values"].pop(
                "value"
            )
        graph.note("variable-set", "nodes", index, "configuration", "variable")


def note_backward_flows(graph: GraphJson) -> None:
    """Report flows to earlier nodes. The runtime follows them, so nodes keep their indices."""
    for index, node in graph.nodes:
        for name, flow in members(node, "flows"):
            if (target := as_int(flow.get("node"))) is not None and 0 <= target < index:
                graph.note("flow-order", "nodes", index, "flows", name)


def stop_propagation(graph: GraphJson) -> None:
    """Turn a handler's `stopPropagation` setting into an event/stopPropagation node."""
    for index, node in graph.using(*PICK_HANDLERS):
        flows, stops = node.get("flows", {}), setting(node, "stopPropagation")
        declaration = graph.element("declarations", node["declaration"])
        has_event = dig(declaration, "outputValueSockets/event") is not None
        if not (isinstance(stops, bool) and has_event and isinstance(flows, dict)):
            continue
        graph.note("stop-propagation", "nodes", index, "configuration", "stopPropagation")
        del node["configuration"]["stopPropagation"]
        if not node["configuration"]:
            del node["configuration"]
        if not stops:
            continue
        values: Json = {
            "stopImmediate": {"type": graph.type_index(BOOL), "value": [False]},
            "event": {"node": index, "socket": "event"},
        }
        onward = {"flows": {"out": flows["out"]}} if "out" in flows else {}
        stopper = graph.add_node("event/stopPropagation", index, values=values, **onward)
        node["flows"] = {**flows, "out": {"node": stopper}}


def complete_logs(graph: GraphJson) -> None:
    """Keep the message of a debug/log that was written before it had a severity or placeholders."""
    for index, node in graph.using("debug/log"):
        message = setting(node, "message")
        if not isinstance(message, str):
            continue
        configuration, path = node["configuration"], ("nodes", index, "configuration")
        if "severity" not in configuration:
            configuration["severity"] = {"value": [0]}
            graph.note("log-severity", *path)
        template = _with_literal_braces(message, dict(members(node, "values")).keys())
        if template != message:
            configuration["message"]["value"] = [template]
            graph.note("log-braces", *path, "message")


def _with_literal_braces(message: str, inputs: Container[str]) -> str:
    """Return a log template in which only the braces around the name of an input are special."""
    pieces = list(PIECE.finditer(message))
    faulty = {
        each for each in pieces if each["stray"] or (each["name"] and each["name"] not in inputs)
    }
    if not faulty:
        return message
    is_template = any(each["name"] in inputs for each in pieces)
    return "".join(
        each[0]
        if is_template and each not in faulty
        else each[0].replace("{", "{{").replace("}", "}}")
        for each in pieces
    )

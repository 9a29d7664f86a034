"""A kind of tree node for each standard operation, one for unknown ones, and one for references."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import TypeVar

from ..graph import Constant, Node, Sockets
from ..pointer_template import parse_template
from ..runtime.operation import ADAPTERS, NodeError, Operation
from ..values import FLOAT2X2, FLOAT3X3, FLOAT4X4, REF, WIDTHS, Value, convert
from .definition import Category, NodeDefinition, NodeSetting, NodeShape, NodeSockets, value_key
from .expansion import NO_SELF, Expansion, NodeKind
from .model import FLOW, Socket, Target
from .scene_index import TargetError
from .setting_text import read_list, read_object, read_pairs
from .standard_settings import EXTRAS, FLOWS, configured, settings_of, variable_types
from .standard_words import operation_title, socket_label, starting_value
from .terms import Term, TreeError

UNKNOWN, REFERENCE = "standard/unknown", "standard/reference"
_Result = TypeVar("_Result")
CATEGORIES = {
    "event": Category.EVENT,
    "variable": Category.VARIABLE,
    "pointer": Category.SCENE,
    "animation": Category.SCENE,
    "rigid_body": Category.PHYSICS,
}


def standard_kind(op: Operation) -> NodeKind:
    """Return the kind of node for an operation."""
    settings = settings_of(op)
    category = CATEGORIES.get(op.name.partition("/")[0])
    definition = NodeDefinition(
        op.name,
        operation_title(op.name),
        op.description,
        category or (Category.FLOW if op.link_flows else Category.MATH),
        _cached(partial(_sockets, op)),
        settings,
        (op.name,),
        is_standard=True,
        type_setting="type" if "type" in settings and "pointer" not in settings else "",
        is_hidden=op.extension in (ADAPTERS, "BABYLON"),
    )
    expand = partial(_expand, op, _cached(partial(configured, op)))
    return NodeKind(definition, expand, passes_to_all=op.name == "flow/sequence")


def _cached(function: Callable[[NodeShape], _Result]) -> Callable[[NodeShape], _Result]:
    """Wrap a function that does not look at a node's target, to call it once for like nodes."""
    known = lru_cache(maxsize=512)(lambda items: function(NodeShape(dict(items))))

    def cached(shape: NodeShape) -> _Result:
        if shape.event:
            return function(shape)
        return known(tuple([each for each in shape.settings.items() if each[0] != "target"]))

    return cached


def variable_keys(names: Iterable[str]) -> list[str]:
    """Return the keys of the inputs by which `variable/set` sets some variables."""
    return [f"value:{name}" if place else "value" for place, name in enumerate(names)]


def _side(op: str, flows: Iterable[str], values: Mapping[str, str]) -> list[Socket]:
    ids, flows = [*values], [*flows]
    return [
        *(Socket(id_, socket_label(op, id_, flows), FLOW) for id_ in flows),
        *(
            Socket(value_key(id_, flows), socket_label(op, id_, ids), t, starting_value(id_, t))
            for id_, t in values.items()
        ),
    ]


def _tree_sockets(op: str, sockets: Sockets) -> NodeSockets:
    return NodeSockets(
        _side(op, sockets.flow_inputs, sockets.inputs),
        _side(op, sockets.flow_outputs, sockets.outputs),
    )


def _sockets(op: Operation, shape: NodeShape) -> NodeSockets:
    try:
        sockets = configured(op, shape)[1]
    except (NodeError, TreeError):  # Compiling reports the fault.
        defaults = {key: each.default for key, each in settings_of(op).items()}
        sockets = configured(op, NodeShape(defaults))[1]
        return _tree_sockets(op.name, sockets)
    found = _tree_sockets(op.name, sockets)
    if op.is_custom:
        return found._replace(inputs=[_with_default(each, op) for each in found.inputs])
    if "variables" not in op.settings:
        return found
    names, (flow, *values) = variable_types(shape.settings), found.inputs
    renamed = [
        each._replace(key=key, label=name if len(names) > 1 else "Value")
        for each, key, name in zip(values, variable_keys(names), names, strict=True)
    ]
    return found._replace(inputs=[flow, *renamed])


def _with_default(socket: Socket, op: Operation) -> Socket:
    """Return an input with the constant that its operation gives a new node, if that fits."""
    try:
        value = convert(socket.type, op.defaults[socket.key.removeprefix("value:")])
    except (KeyError, ValueError):
        return socket
    return socket if socket.type == FLOW else Socket(*socket[:3], value)


def _expand(
    op: Operation, configure: Callable[[NodeShape], tuple[dict[str, Value], Sockets]], x: Expansion
) -> None:
    try:
        config, sockets = configure(x.resolved.shape)
    except NodeError as why:
        raise TreeError(f"It {why.message}.") from None
    if x.settings["extras"]:
        read_object(x.settings["extras"])
    config, inputs = {**config}, _inputs(x, sockets)
    if x.resolved.node.origin < 0 and (result := _for_babylon(x, op.name, inputs)):
        x.outputs["value"] = result
        return
    if names := variable_types(x.settings):
        indices = [x.variable(name, type_)[0] for name, type_ in names.items()]
        if any(
            x.graph.variables[i].type != t for i, t in zip(indices, names.values(), strict=True)
        ):
            raise TreeError("The node's type is not that of its variable.")
        if "variables" in config:
            config["variables"] = tuple(indices)
            inputs = dict(zip(map(str, indices), inputs.values(), strict=True))
            sockets = sockets._replace(inputs={id_: term.type for id_, term in inputs.items()})
        else:
            config["variable"] = indices[0]
    if "event" in config:
        config["event"] = x.event()
    if "pointer" in config:
        config["pointer"] = parse_template(_pointer_owner(x) + config["pointer"].text)
    if "nodeIndex" in config:
        config["nodeIndex"] = _node_index(x)
    node = _place(x, op.name, sockets, config, inputs)
    node.usage = op.usage_of(node)
    if op.name == "flow/multiGate":  # It takes turns among the outputs that have a link.
        x.keeps_unlinked_flows = True


def _inputs(x: Expansion, sockets: Sockets) -> dict[str, Term]:
    keys = [each.key for each in x.resolved.sockets.inputs if each.type != FLOW]
    return dict(zip(sockets.inputs, map(x.input, keys), strict=True))


def _place(
    x: Expansion, op: str, sockets: Sockets, config: Mapping[str, Value], inputs: Mapping[str, Term]
) -> Node:
    """Add the one graph node of a tree node, and pair their sockets."""
    x.main = index = len(x.nodes)
    sources = {id_: term.source for id_, term in inputs.items()}
    x.nodes.append(Node(op, sockets, config, sources, {}, index))
    for each in x.resolved.sockets.inputs:
        if each.type == FLOW:
            x.enter(each.key, index, each.key)
    for id_ in sockets.flow_outputs:
        x.leave(index, id_, id_)
    for id_ in sockets.outputs:
        x.outputs[value_key(id_, sockets.flow_outputs)] = x.result(index, id_)
    return x.nodes[index]


def _own_target(x: Expansion) -> Target:
    found: Target | None = x.settings["target"] or x.context.use.owner
    if found is None:
        raise TargetError(NO_SELF)
    return found


def _pointer_owner(x: Expansion) -> str:
    text = x.settings["pointer"]
    if text.startswith("/") or not (text or x.settings["target"]):
        x.context.is_copyable = False
        return ""
    return x.context.reference(_own_target(x))


def _node_index(x: Expansion) -> int:
    if x.settings["target"] is None and x.settings["nodeIndex"] != -1:
        x.context.is_copyable = False
        return int(x.settings["nodeIndex"])
    return x.scene.node(_own_target(x), x.within)


def _for_babylon(x: Expansion, op: str, inputs: Mapping[str, Term]) -> Term | None:
    """Compute by other operations what Babylon.js gets wrong, or return None.

    Its `math/switch` takes a chosen 0 for none, and its matrix `sub` and `mul` are not by element.
    """
    if op == "math/switch":
        result = inputs["default"]
        for case in [*inputs][1:-1]:
            result = x.select(x.math("eq", inputs["selection"], int(case)), inputs[case], result)
        return result
    if op in ("math/sub", "math/mul") and inputs["a"].type in (FLOAT2X2, FLOAT3X3, FLOAT4X4):
        size = inputs["a"].type.removeprefix("float")
        a, b = (x.results(f"extract{size}", each) for each in inputs.values())
        parts = [x.math(op, a[i], b[i]) for i in range(WIDTHS[inputs["a"].type])]
        return x.math(f"combine{size}", *parts)
    return None


def _unknown_sockets(settings: Mapping[str, Value]) -> Sockets:
    inputs, outputs = read_pairs(settings["inputs"]), read_pairs(settings["outputs"])
    flows = (tuple(read_list(settings[key])) for key in ("flow_inputs", "flows"))
    return Sockets(inputs, outputs, *flows)


def _unknown_tree_sockets(shape: NodeShape) -> NodeSockets:
    try:
        return _tree_sockets("", _unknown_sockets(shape.settings))
    except TreeError:
        return NodeSockets((), ())


def _expand_unknown(x: Expansion) -> None:
    if not (x.settings["op"] and x.settings["extension"]):
        raise TreeError("It needs the names of an operation and of its extension.")
    read_object(x.settings["extras"])
    sockets = _unknown_sockets(x.settings)._replace(flow_inputs=())
    _place(x, x.settings["op"], sockets, {}, _inputs(x, sockets)).supported = False


def _expand_reference(x: Expansion) -> None:
    given = x.settings["target"] or x.settings["pointer"]
    if isinstance(given, str) and given[:1] not in ("/", ""):
        raise TreeError("A pointer starts with a slash.")
    x.context.reference(given)  # A lost target is reported here, rather than where it is used.
    x.outputs["value"] = Term(REF, Constant(given))


def _advanced(label: str, description: str) -> NodeSetting:
    return NodeSetting(label, description, "", is_advanced=True)


UNKNOWN_KIND = NodeKind(
    NodeDefinition(
        UNKNOWN,
        "Unknown Operation",
        "An operation of another extension. It does nothing here, and is exported as it came.",
        Category.FLOW,
        _unknown_tree_sockets,
        {
            "op": NodeSetting("Operation", "The name of the operation", ""),
            "extension": _advanced("Extension", "The extension that defines it"),
            "inputs": _advanced("Input Values", "As in: speed: float, count: int"),
            "outputs": _advanced("Output Values", "As in: speed: float, count: int"),
            "flow_inputs": _advanced("Input Flows", "Their names, with commas between them"),
            "flows": _advanced("Output Flows", FLOWS.description),
            "extras": EXTRAS,
        },
        is_standard=True,
        is_hidden=True,
    ),
    _expand_unknown,
)
REFERENCE_KIND = NodeKind(
    NodeDefinition(
        REFERENCE,
        "Reference",
        "A reference to an object, material, Action, light or camera, or to what a pointer names.",
        Category.SCENE,
        lambda _: NodeSockets((), [Socket("value", "Reference", REF)]),
        {
            "target": NodeSetting("Target", "What it refers to", None),
            "pointer": _advanced("Pointer", "Used without a target, as in /meshes/0"),
        },
        ("ref", "animation", "pointer"),
        is_standard=True,
    ),
    _expand_reference,
)

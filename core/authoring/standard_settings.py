"""The settings of a standard operation's node, and the configuration that they stand for."""

from collections.abc import Mapping
from itertools import permutations

from ..formats.gltf.reader import SCHEDULE, TRAITS
from ..graph import Event, Graph, Sockets, Variable
from ..runtime.operation import Operation, SettingContext, SocketContext, as_words
from ..values import DEFAULTS, DYNAMIC, FLOAT, FLOAT3, STRING, Value
from .conversions import type_label
from .definition import Choice, NodeSetting, NodeShape
from .setting_text import read_list, read_pairs, write_pairs
from .terms import TreeError, graph_type

CUSTOM = "custom"
CUSTOM_PREFIX = "custom type "
FREELY_TYPED = {"math/select": "a", "math/switch": "default", "flow/log": "message"}
"""The operations that take any type, with the input that decides it."""
TARGET = NodeSetting("Target", "What the node acts on. If it is empty, that is Self", None)
EXTRAS = NodeSetting("Extras", "JSON that is written into the node", "", is_advanced=True)
FLOWS = NodeSetting("Outputs", "The names of the output flows, with commas between them", "0, 1")
VARIABLE = NodeSetting("Variable", "The name of the variable", "Variable", names="variable")
SETTINGS: dict[str, dict[str, NodeSetting]] = {
    "pointer": {
        "target": TARGET,
        "pointer": NodeSetting(
            "Pointer",
            "A path from the target, such as translation, or a whole pointer from a slash",
            "translation",
        ),
    },
    "type": {},
    "nodeIndex": {
        "target": TARGET,
        "nodeIndex": NodeSetting("Node Index", "Used without a target", -1, is_advanced=True),
    },
    "variable": {"variable": VARIABLE},
    "variables": {
        "variable": VARIABLE,
        "more": NodeSetting("More", "Other variables to set: name: type, …", "", is_advanced=True),
    },
    "event": {"event": NodeSetting("Event", "The name of the event", "Event", names="event")},
    "cases": {"cases": NodeSetting("Cases", "Whole numbers, with commas between them", "0, 1")},
    "message": {
        "message": NodeSetting("Message", "The text, in which {name} is an input", "{value}"),
        "types": NodeSetting("Types", "Of the inputs that are not floats: name: type, …", ""),
    },
    "order": {
        "order": NodeSetting(
            "Order",
            "The order of the turns",
            "yxz",
            [Choice(key, key.upper(), "") for key in map("".join, permutations("xyz"))],
        )
    },
    "inputFlows": {"inputFlows": NodeSetting("Inputs", "How many input flows there are", 2)},
    "useSlerp": {"useSlerp": NodeSetting("Slerp", "Interpolate as a rotation", False)},
}
"""By the name of a configuration property, the settings that stand for it."""
RESERVED_SETTINGS = {*SETTINGS, *(key for each in SETTINGS.values() for key in each)}
RESERVED_SETTINGS |= {"flows", "extras", "custom_type", "operation", "block", "starts", "isCached"}
"""The names that mean something to the editor or the runtime, and so no add-on's setting has."""


def settings_of(op: Operation) -> dict[str, NodeSetting]:
    """Return the settings of an operation's node."""
    found: dict[str, NodeSetting] = {}
    for name, setting in op.settings.items():
        plain = NodeSetting(as_words(name), f"The configuration {name}", setting.default)
        found |= SETTINGS.get(name, {name: plain})
    is_free = op.name in FREELY_TYPED or "pointer" in found or "variable" in found
    if is_free or len(op.overloads) > 1:
        types = [*DEFAULTS, CUSTOM] if is_free else [*map(overload_key, op.overloads)]
        choices = [Choice(each, type_label(each), "") for each in types]
        first = FLOAT3 if "pointer" in found else FLOAT if FLOAT in types else types[0]
        found["type"] = NodeSetting("Type", "The type of the values", first, choices)
    if is_free:
        about = "The index of a custom type in the imported graph"
        found["custom_type"] = NodeSetting("Custom Type", about, 0, is_advanced=True)
    if op.open_sockets:
        usual = write_pairs({id_: FLOAT for id_, t in op.open_sockets.items() if t == DYNAMIC})
        about = "Of the sockets that take any type: name: type, …"
        found["types"] = NodeSetting("Types", about, usual, is_advanced=not usual)
    if op.has_open_flows:
        found["flows"] = FLOWS
    return found | {"extras": EXTRAS}


def overload_key(sockets: Sockets) -> str:
    """Return the choice that stands for an overload: the type of its first input."""
    return next(iter(sockets.inputs.values()))


def chosen_type(settings: Mapping[str, Value]) -> str:
    type_ = settings.get("type", FLOAT)
    return f"{CUSTOM_PREFIX}{settings['custom_type']}" if type_ == CUSTOM else str(type_)


def variable_types(settings: Mapping[str, Value]) -> dict[str, str]:
    """Return the type of each variable that a node names. Raises TreeError."""
    first = {settings["variable"]: chosen_type(settings)} if "variable" in settings else {}
    return {**first, **_types(more), **first} if (more := settings.get("more")) else first


def whole_pointer(text: str) -> str:
    """Return a pointer setting as a pointer, which for a path still lacks its target's."""
    return text if text[:1] in ("/", "") else f"/{text}"


def configured(op: Operation, shape: NodeShape) -> tuple[dict[str, Value], Sockets]:
    """Return a node's configuration and sockets. Raises NodeError or TreeError.

    Its variables and its event are numbered from 0, and its pointer lacks the target.
    """
    settings: Mapping[str, Value] = shape.settings
    type_, graph = chosen_type(settings), Graph(TRAITS, SCHEDULE, "")
    if op.overloads:
        return {}, next((s for s in op.overloads[1:] if overload_key(s) == type_), op.overloads[0])
    graph.variables = [Variable(*each, None) for each in variable_types(settings).items()]
    values = shape.event.values if shape.event else ()
    graph.events = [Event("", "", {s.key: Variable("", graph_type(s.type), None) for s in values})]
    given = {name: _items(name, settings, len(graph.variables)) for name in op.settings}
    config, fault = op.configure(given, SettingContext(graph, [type_]))
    if fault:
        raise fault
    if op.open_sockets:
        chosen = dict.fromkeys(op.open_sockets, FLOAT) | _types(settings["types"], STRING)
        return config, op.typed_sockets(chosen, chosen)
    if isinstance(op.sockets, Sockets):
        return config, op.sockets
    types = {FREELY_TYPED.get(op.name, ""): type_}
    if "message" in config:
        named = {text: FLOAT for text, is_parameter in config["message"] if is_parameter}
        types = named | _types(settings["types"], STRING)
    flows = tuple(read_list(settings.get("flows", "")))
    return config, op.sockets(SocketContext(graph, config, types, flows))


def _types(text: str, *others: str) -> dict[str, str]:
    types = read_pairs(text)
    for type_ in types.values():
        if type_ not in (*DEFAULTS, *others) and not type_.startswith(CUSTOM_PREFIX):
            raise TreeError(f"A type is one of {', '.join([*DEFAULTS, *others])}.")
    return types


def _items(name: str, settings: Mapping[str, Value], variables: int) -> list[Value]:
    """Return the JSON array of a configuration property."""
    if name in ("variable", "event", "type"):
        return [0]
    if name == "variables":
        return [*range(variables)]
    if name == "cases":
        try:
            return [*map(int, read_list(settings[name]))]
        except ValueError:
            raise TreeError("The cases are whole numbers, with commas between them.") from None
    return [whole_pointer(settings[name]) if name == "pointer" else settings[name]]

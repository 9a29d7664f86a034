"""Every rule of the specification rejects a graph, with a diagnostic that says where."""

import copy

import flowgraph_core as fg
import make_example
import pytest
from flowgraph_core import Builder, Typed
from flowgraph_core.formats.gltf.builder import LINEAR
from hypothesis import given, settings
from hypothesis import strategies as st
from support.graphs import GRAPH, graph_of, load, logged, on_start, play, tick

ROOT = "/extensions/KHR_interactivity"
DELETE = object()
FLOAT = {"type": 2, "value": [1]}


def sample():
    """Node 0 reads a variable, 1 is a start handler, and 2 sets the variable from 0."""
    b = Builder(nodes=[{}])
    value, start = b.get(b.variable("x", 1.0)), b.node("event/onStart")
    start.to(b.set(0, value))
    b.event("go", speed=1.0)
    return b.json()


def edited(root, pointer, value):
    *path, last = pointer.split("/")[1:]
    owner = root
    for key in path:
        owner = owner[int(key) if isinstance(owner, list) else key]
    if last == "-":
        owner.append(value)
    elif value is DELETE:
        del owner[int(last) if isinstance(owner, list) else last]
    else:
        owner[int(last) if isinstance(owner, list) else last] = value
    return root


def variable(type_, *value):
    return ("/variables/-", {"type": type_, "value": list(value)}, "literal", "/variables/1/value")


VENDOR = {"op": "x/y", "extension": "VND"}
CASES = [
    *(
        (f"/{key}", {"a": 1}, "json-type", None)
        for key in ("types", "variables", "events", "declarations", "nodes")
    ),
    *(
        (f"/{key}/0", 1, "json-type", None)
        for key in ("types", "variables", "events", "declarations", "nodes")
    ),
    *(
        (path, 1, "json-type", None)
        for path in ("/name", "/variables/0/name", "/events/0/name", "/events/0/id")
    ),
    ("/types/0/signature", DELETE, "missing-property", "/types/0"),
    ("/types/0/signature", "Bool", "unknown-type", None),
    ("/types/0/signature", 1, "json-type", None),
    ("/types/-", {"signature": "int"}, "duplicate", "/types/10"),
    ("/variables/0/type", DELETE, "missing-property", "/variables/0"),
    *(("/variables/0/type", bad, "json-type", None) for bad in (-1, 0.5, True, None)),
    ("/variables/0/type", 10, "index-range", None),
    ("/variables/0/value", 1, "json-type", None),
    *(variable(0, bad) for bad in (1, None)),
    *(variable(1, bad) for bad in (1.5, 2**31, True)),
    *(variable(2, bad) for bad in (True, None, [1], "one")),
    *(variable(type_, *[1] * 5) for type_ in range(10)),
    *(variable(9, bad) for bad in (0, "nodes/0", "/a~2")),
    ("/events/-", {"id": "go"}, "duplicate", "/events/1/id"),
    ("/events/0/values/event", FLOAT, "reserved-name", None),
    ("/events/0/values/speed", 1, "json-type", None),
    ("/events/0/values/speed/type", 99, "index-range", None),
    ("/events/0/values/speed/value", [1, 2], "literal", None),
    ("/declarations/0/op", DELETE, "missing-property", "/declarations/0"),
    *(
        ("/declarations/-", {"op": op}, "unknown-operation", "/declarations/3/op")
        for op in ("math/Sin", "adapter/indexOf")
    ),
    ("/declarations/-", {"op": "event/onStart"}, "duplicate", "/declarations/3"),
    ("/declarations/0/extension", 1, "json-type", None),
    ("/declarations/0/outputValueSockets", {"value": FLOAT}, "declared-sockets", "/declarations/0"),
    (
        "/declarations/-",
        VENDOR | {"inputValueSockets": {"a": {"type": 99}}},
        "index-range",
        "/declarations/3/inputValueSockets/a/type",
    ),
    (
        "/declarations/-",
        VENDOR | {"outputValueSockets": {"a": 1}},
        "json-type",
        "/declarations/3/outputValueSockets/a",
    ),
    ("/nodes/0/declaration", DELETE, "missing-property", "/nodes/0"),
    ("/nodes/0/declaration", 3, "index-range", None),
    ("/nodes/0/configuration", DELETE, "configuration", "/nodes/0"),
    ("/nodes/0/configuration/variable", 0, "json-type", None),
    ("/nodes/0/configuration/variable/value", 0, "json-type", None),
    *(
        ("/nodes/0/configuration/variable", {"value": bad}, "configuration", None)
        for bad in ([1], [-1], [0.5], [0, 0], [False])
    ),
    ("/nodes/2/configuration/variables", {"value": [0, 1]}, "configuration", None),
    ("/nodes/2/values", DELETE, "missing-input", "/nodes/2"),
    ("/nodes/2/values/0", {"type": 1}, "input-type", None),
    ("/nodes/2/values/0", {"value": [1]}, "missing-property", None),
    ("/nodes/2/values/0", {"node": 0, **FLOAT}, "two-sources", None),
    ("/nodes/2/values/0", {"node": 0, "socket": "Value"}, "unknown-output", None),
    ("/nodes/2/values/0", {"node": 1}, "unknown-output", None),
    ("/nodes/2/values/0/socket", 1, "json-type", None),
    ("/nodes/2/values/0/type", 1, "input-type", None),
    ("/nodes/2/values/0/node", 2, "value-order", None),
    ("/nodes/1/values", {"un/used": {"node": 2}}, "value-order", "/nodes/1/values/un~1used/node"),
    ("/nodes/1/flows/out", 2, "json-type", None),
    ("/nodes/1/flows/out/node", 3, "index-range", None),
    ("/nodes/1/flows/out/node", DELETE, "missing-property", "/nodes/1/flows/out"),
    ("/nodes/1/flows/out/socket", 1, "json-type", None),
    ("/nodes/1/flows/unused", {"node": 1}, "flow-order", "/nodes/1/flows/unused/node"),
]
REPAIRABLE = [
    *((f"/nodes/1/{key}", {}, "empty", None) for key in ("values", "flows", "configuration")),
    ("/events", [], "empty", None),
    ("/events/0/values", {}, "empty", None),
    ("/variables/0/value", [], "empty", None),
    (
        "/declarations/-",
        VENDOR | {"inputValueSockets": {}},
        "empty",
        "/declarations/3/inputValueSockets",
    ),
    ("/nodes/2/flows", {"out": {"node": 0}}, "flow-order", "/nodes/2/flows/out/node"),
    ("/nodes/0/declaration", "0", "json-type", None),
    variable(2, "1"),
    variable(2, "NaN"),
]


@pytest.mark.parametrize(("pointer", "value", "code", "location"), CASES + REPAIRABLE)
def test_structural_rules(pointer, value, code, location):
    root = edited(sample(), GRAPH + pointer, value)
    asset = load(root)
    assert asset.graphs == [None]
    assert (asset.errors[0].code, asset.errors[0].location) == (code, GRAPH + (location or pointer))
    is_repairable = any(repr(case[:2]) == repr((pointer, value)) for case in REPAIRABLE)
    assert (load(root, strict=False).graphs != [None]) == is_repairable


EASING = {"duration": 1.0, **LINEAR}
SCALE = {"pointer": "/nodes/0/scale", "type": 4}


@pytest.mark.parametrize(
    ("op", "config", "inputs", "code"),
    [
        ("math/add", {}, {"a": 1, "b": 1.0}, "input-type"),
        ("math/add", {}, {"a": 1}, "missing-input"),
        ("math/sin", {}, {"a": 1}, "input-type"),
        ("math/sin", {}, {"a": Typed("float2x2")}, "input-type"),
        ("math/eq", {}, {"a": Typed("ref"), "b": Typed("ref")}, "input-type"),
        ("math/select", {}, {"condition": True, "a": 1, "b": 1.0}, "input-type"),
        ("math/switch", {"cases": [1]}, {"selection": 0, "default": 0}, "missing-input"),
        ("math/switch", {"cases": [1]}, {"selection": 0, "default": 0, "1": 0.0}, "input-type"),
        ("math/switch", {}, {"selection": 0.0, "default": 0}, "input-type"),
        ("math/switch", {}, {"selection": 0}, "missing-input"),
        ("flow/switch", {}, {"selection": True}, "input-type"),
        ("debug/log", {"severity": 0, "message": "{x}"}, {}, "missing-input"),
        ("event/send", {"event": 0}, {}, "missing-input"),
        ("event/send", {"event": 0}, {"speed": 1}, "input-type"),
        ("event/send", {"event": 1}, {}, "configuration"),
        ("event/receive", {}, {}, "configuration"),
        ("variable/interpolate", {"variable": 0}, {"value": 1.0, **EASING}, "configuration"),
        (
            "variable/interpolate",
            {"variable": 0, "useSlerp": True},
            {"value": 1.0, **EASING},
            "configuration",
        ),
        (
            "variable/interpolate",
            {"variable": 0, "useSlerp": 0},
            {"value": 1.0, **EASING},
            "configuration",
        ),
        (
            "variable/interpolate",
            {"variable": 1, "useSlerp": False},
            {"value": 1, **EASING},
            "configuration",
        ),
        ("pointer/get", {"type": 4}, {}, "configuration"),
        ("pointer/get", SCALE | {"type": 10}, {}, "configuration"),
        ("pointer/get", SCALE | {"pointer": 1}, {}, "configuration"),
        ("pointer/get", SCALE | {"pointer": "nodes/0/scale"}, {}, "configuration"),
        ("pointer/get", SCALE | {"pointer": "/nodes/[n]/scale"}, {}, "missing-input"),
        ("pointer/get", SCALE | {"pointer": "/nodes/[n]/scale"}, {"n": 0.0}, "input-type"),
        ("pointer/get", SCALE | {"pointer": "/nodes/{n}/scale"}, {"n": 0}, "input-type"),
        ("pointer/set", SCALE, {"value": 1.0}, "input-type"),
        ("pointer/set", {"pointer": "/[value]", "type": 1}, {"value": 1}, "configuration"),
        ("pointer/interpolate", SCALE | {"type": 0}, {"value": True, **EASING}, "configuration"),
        *(
            ("pointer/interpolate", SCALE | {"pointer": f"/{{{name}}}"}, EASING, "configuration")
            for name in ("value", "duration", "p1", "p2")
        ),
    ],
)
def test_operation_rules(op, config, inputs, code):
    b = Builder()
    b.variable("x", 0.0), b.variable("n", 0), b.event("go", speed=1.0)
    b.node(op, config, **inputs)
    (found,) = load(b).errors
    assert (
        found.code == code and found.location.startswith(f"{GRAPH}/nodes/0") and op in found.message
    )


def test_declarations_are_equal_by_their_inputs_only():
    def with_two(key):
        root = sample()
        graph_of(root)["declarations"] += [VENDOR | {key: {"a": {"type": t}}} for t in (1, 2)]
        return [found.code for found in load(root).errors]

    assert (with_two("inputValueSockets"), with_two("outputValueSockets")) == ([], ["duplicate"])


@pytest.mark.parametrize(
    ("pointer", "value", "code"),
    [
        ("", [], "json-type"),
        ("/graphs", DELETE, "missing-property"),
        ("/graphs", [], "empty"),
        ("/graphs/0", 1, "json-type"),
        ("/graph", 1, "index-range"),
        ("/graph", -1, "json-type"),
        ("", {"nodes": [{"type": "lifecycle/onStart"}]}, "draft-2024"),
    ],
)
def test_extension_rules(pointer, value, code):
    asset = load(edited(sample(), ROOT + pointer, value), strict=False)
    assert [found.code for found in asset.errors] == [code]
    with pytest.raises(fg.FlowgraphError, match=code):
        fg.Player(asset)


@pytest.mark.parametrize(
    ("pointer", "value"),
    [
        ("/nodes/0/declaration", 0.0),
        ("/variables/-", {"type": 1, "value": [5.0]}),
        ("/variables/-", {"type": 2, "name": "x"}),
        ("/events", [{}, {}]),
        ("/nodes/2/values/extra", FLOAT),
        ("/nodes/1/flows/extra", {"node": 2}),
        ("/nodes/1/configuration", {"unknown": {"value": [[]]}}),
        ("/nodes/0/configuration/unknown", {"value": ["5"]}),
        ("/nodes/2/values/0", {"node": 0, "type": 2}),
    ],
)
def test_odd_but_valid(pointer, value):
    root = edited(sample(), GRAPH + pointer, value)
    graph_of(root)["types"] += [{"signature": "custom"}] * 2
    assert load(root).diagnostics == load(root, strict=False).diagnostics == []


def test_all_faults_are_found_and_none_is_reported_again_downstream():
    root = edited(sample(), f"{GRAPH}/variables/0/type", 99)
    edited(root, f"{GRAPH}/nodes/1/flows/out/node", 7)
    locations = [found.location.removeprefix(GRAPH) for found in load(root).errors]
    assert locations == ["/variables/0/type", "/nodes/1/flows/out/node"]


def test_an_invalid_graph_is_rejected_alone():
    b = Builder()
    on_start(b, b.log("alive"))
    root = edited(b.json(), f"{ROOT}/graphs/-", {"nodes": [{}]})
    assert logged(play(root)) == ["alive"]
    edited(root, f"{ROOT}/graph", 1)
    with pytest.raises(fg.FlowgraphError, match="graphs/1/nodes/0"):
        play(root)
    assert logged(play(root, graph=0)) == ["alive"]


def pointers_in(value, pointer=""):
    items = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for key, item in items:
        yield f"{pointer}/{key}"
        yield from pointers_in(item, f"{pointer}/{key}")


EXAMPLE = make_example.build().json()
JUNK = [
    DELETE,
    None,
    True,
    -1,
    0,
    1,
    3,
    0.5,
    1e300,
    "",
    "1",
    "NaN",
    "/nodes/0",
    [],
    {},
    [[]],
    [{}],
    {"a": {}},
]


@settings(max_examples=400)
@given(st.randoms(use_true_random=False), st.booleans())
def test_a_damaged_file_is_played_or_refused_but_never_crashes(random, strict):
    root = copy.deepcopy(EXAMPLE)
    for _ in range(random.randint(1, 3)):
        edited(root, random.choice(list(pointers_in(root))), copy.deepcopy(random.choice(JUNK[1:])))
    try:
        player = play(root, 2, strict)
    except fg.FlowgraphError as refusal:
        assert refusal.diagnostics
    else:
        for node in range(len(player.asset.scene.nodes)):
            player.select(node)
        assert tick(player, 2).frame == 4


def test_a_type_error_offers_only_the_forms_that_fit_an_input():
    b = Builder()
    b.math("add", 1.0, 2)
    (fault,) = b.asset().errors
    assert fault.message.endswith("takes (float, float) or (int, int), not (float, int).")

"""Older forms play as they were meant to; `strict` rejects them; valid files are left alone."""

import pytest
from flowgraph_core import Builder, Typed
from hypothesis import given
from hypothesis import strategies as st
from support.graphs import graph_of, load, logged, on_event, on_start, play, tick

VISIBLE = "/nodes/1/extensions/KHR_node_visibility/visible"


@pytest.fixture
def b():
    return Builder(nodes=[{"children": [1]}, {"translation": [1, 2, 3]}])


def repaired(source, *kinds, frames=0):
    codes = sorted(found.code for found in load(source, strict=False).diagnostics)
    assert codes == sorted(f"repair-{kind}" for kind in kinds)
    assert load(source).graphs == [None]
    return play(source, frames, strict=False)


def dated(b):
    """The file with a harmless fault, as every older one has."""
    root = b.json()
    graph_of(root)["nodes"][0].setdefault("values", {})
    return root


def test_non_finite_strings_and_quoted_values(b):
    b.variable("v", Typed("float3", ("NaN", "-Infinity", "5")))
    b.variable("n", Typed("int", "-1")), b.variable("t", Typed("bool", "true"))
    on_start(
        b, b.log("{v} {n} {t}", **{name: b.get(str(i)) for i, name in enumerate("vnt")}), b.log("5")
    )
    assert logged(repaired(b, "non-finite", "quoted")) == ["(NaN, -Infinity, 5) -1 true", "5"]


def test_old_names_beside_their_new_ones(b):
    both = b.math("eq", b.math("pi"), b.math("Pi"))
    on_start(
        b,
        b.node("variable/setMultiple", {"variables": b.variable("x", False)}, **{"0": both}),
        b.set(0, both),
    )
    assert repaired(b, "operation-name").variables["x"] is True


def test_setting_a_single_variable(b):
    on_start(b, b.node("variable/set", {"variable": b.variable("x", 0)}, value=4))
    assert repaired(b, "variable-set").variables["x"] == 4


@pytest.mark.parametrize("source", ["constant", "variable", "choice"])
def test_an_int_into_a_reference_parameter(b, source):
    index = {"constant": 1, "variable": b.get(b.variable("i", 1))}.get(source)
    index = index or b.node("math/select", condition=True, a=1, b=0)
    by_reference = b.node("math/select", condition=True, a="/nodes/1", b="/nodes/0")
    x, y = (
        b.pointer("get", "/nodes/{n}/translation", "float3", n=n) for n in (index, by_reference)
    )
    on_start(b, b.log("{x}{y}", x=x, y=y))
    assert logged(repaired(b, "int-parameter")) == ["(1, 2, 3)" * 2]


def test_a_computed_animation_index(b):
    b.animation("/nodes/0/scale", [0.0], [(2.0, 2.0, 2.0)])
    index = b.math("sub", b.get(b.variable("i", 1)), 1)
    on_start(b, b.node("animation/start", animation=index, startTime=0.0, endTime=0.0, speed=1.0))
    assert repaired(b, "index-socket", frames=1).get("/nodes/0/scale") == (2, 2, 2)


def test_a_delay_index_kept_in_an_int_variable(b):
    kept, delay = b.variable("kept", -1), b.node("flow/setDelay", duration=0.1)
    on_event(b, "set", delay.to(out=b.set(kept, delay["lastDelayIndex"]), done=b.log("done")))
    on_event(b, "cancel", b.node("flow/cancelDelay", delayIndex=b.get(kept)))
    player = repaired(b, "index-socket")
    for event in ("cancel", "set", "set", "cancel"):
        player.send(event)
    assert logged(tick(player, 20)) == ["done"]


@pytest.mark.parametrize("declaration", [{}, {"extension": "KHR_node_selectability"}])
def test_an_old_select_handler(b, declaration):
    inner = b.node("event/onSelect", {"nodeIndex": 1, "stopPropagation": True})
    inner.to(b.log("inner {n}", n=b.math("add", inner["selectedNodeIndex"], 10)))
    b.node("event/onSelect", {"nodeIndex": 0}).to(b.log("outer"))
    root = b.json()
    graph_of(root)["declarations"][0] = {"op": "event/onSelect", **declaration}
    trace = []
    repaired(root, "pick-declaration", "index-socket", "stop-propagation")
    player = play(root, strict=False, trace=trace.append)
    player.select(1)
    assert logged(player) == ["inner 11"]
    assert [each.node for each in trace] == [0, 2]


@pytest.mark.parametrize(("x", "expected"), [(2.0, "true"), (0.0, "false")])
def test_is_valid_of_decompose(b, x, expected):
    matrix = (x, *(float(i % 5 == 0) for i in range(1, 16)))
    on_start(b, b.log("{v}", v=b.node("math/matDecompose", a=matrix)["isValid"]))
    assert logged(repaired(b, "decompose-valid")) == [expected]


def test_relative_pointers_and_trailing_slashes(b):
    owned = b.pointer("get", "translation", "float3", nodeRef="/nodes/1/")
    on_start(b, b.log("{x}{y}", x=owned, y=b.pointer("get", "nodes/1/translation", "float3")))
    assert logged(repaired(b, "relative-pointer", "trailing-slash")) == ["(1, 2, 3)" * 2]


def test_string_types_and_variable_ids(b):
    on_start(b, b.log("{s}", s=b.get(b.variable("word", Typed("int", "007")))))
    root = b.json()
    graph_of(root)["types"][1]["signature"] = "string"
    graph_of(root)["variables"][0]["id"] = graph_of(root)["variables"][0].pop("name")
    player = repaired(root, "type-name", "variable-id")
    assert (logged(player), player.variables["word"]) == (["007"], "007")


def test_backward_flows_keep_the_files_indices_even_where_no_order_exists(b):
    """Cancelling the last delay and then setting another cannot be sorted."""
    delay = b.node("flow/setDelay", duration=0.1).to(done=b.log("done"))
    cancel = b.node("flow/cancelDelay", delay=delay["lastDelay"])
    on_start(b, b.sequence(cancel, cancel))
    root = b.json()
    graph_of(root)["nodes"][cancel.index]["flows"] = {"out": {"node": delay.index}}
    assert logged(repaired(root, "flow-order", frames=20)) == ["done"]


@pytest.mark.parametrize("key", ["node", "declaration", "type"])
def test_a_dangling_index_does_not_reach_what_a_repair_appends(b, key):
    delay = b.node("flow/setDelay", duration=1.0)
    on_start(b, line := b.log("{i}", i=delay["lastDelayIndex"], extra=1))
    root = b.json()
    graph = graph_of(root)
    graph["declarations"].append({"op": "event/onSelect"})
    graph["types"].pop()
    node = graph["nodes"][line.index]
    count = len(graph[f"{key}s"])
    node |= (
        {key: count}
        if key == "declaration"
        else {"values": {**node["values"], "extra": {key: count}}}
    )
    assert [found.code for found in load(root, strict=False).errors] == ["index-range"]


def test_a_repair_that_needs_a_type_where_the_types_are_malformed(b):
    b.node("event/onSelect", {"nodeIndex": 0})
    root = b.json()
    graph_of(root).update(types=1, declarations=[{"op": "event/onSelect"}])
    assert load(root, strict=False).errors[0].location.endswith("/types")


def test_a_flow_cycle_is_not_repaired(b):
    on_start(b, first := b.log("a"), second := b.log("b"))
    root = b.json()
    graph_of(root)["nodes"][second.index]["flows"] = {"out": {"node": first.index}}
    assert [found.code for found in load(root, strict=False).errors] == ["flow-cycle"]


def test_legal_older_forms_are_repaired_only_in_a_faulty_graph(b):
    b.root["extensionsUsed"] = ["KHR_interactivity"]
    b.root["nodes"][0]["matrix"] = [float(i % 5 == 0) for i in range(16)]
    hide = b.pointer("set", VISIBLE, "bool", value=False).to(err=b.log("no flag"))
    grow = b.pointer("set", "/nodes/0/scale", "float3", value=(2.0,) * 3).to(err=b.log("no scale"))
    b.node("event/onSelect", {"nodeIndex": 1, "stopPropagation": True}).to(b.sequence(hide, grow))
    b.node("event/onSelect", {"nodeIndex": 0}).to(b.log("bubbled"))
    assert load(b, strict=False).diagnostics == []
    valid, older = (
        play(b, strict=False),
        repaired(dated(b), "empty", "stop-propagation", "node-extension", "node-matrix"),
    )
    valid.select(1), older.select(1)
    assert logged(valid) == ["no flag", "no scale", "bubbled"]
    assert (logged(older), older.get(VISIBLE), older.get("/nodes/0/scale")) == (
        [],
        False,
        (2, 2, 2),
    )


@given(st.sampled_from(["Select", "HoverIn", "HoverOut"]), st.data())
def test_a_handler_declared_with_some_outputs_fires_in_a_valid_graph(name, data):
    b = Builder(nodes=[{}])
    b.node(f"event/on{name}", {"nodeIndex": 0}).to(b.log("fired"))
    root = b.json()
    outputs = graph_of(root)["declarations"][0]["outputValueSockets"]
    dropped = st.sets(st.sampled_from(list(outputs)), min_size=1, max_size=len(outputs) - 1)
    for socket in data.draw(dropped):
        del outputs[socket]
    player = play(root, strict=False)
    assert [each.code for each in player.asset.diagnostics] == ["repair-pick-declaration"]
    player.select(0), player.hover(0), player.hover(None)
    assert logged(player) == ["fired"]


def test_completing_a_declaration_leaves_the_rest_of_a_valid_graph_alone(b):
    untitled = b.node("debug/log", {"message": "no severity"})
    b.node("event/onSelect", {"nodeIndex": 1, "stopPropagation": True}).to(untitled)
    b.node("event/onSelect", {"nodeIndex": 0}).to(
        b.log("bubbled"), b.assign(VISIBLE, False), b.log("no")
    )
    root = b.json() | {"extensionsUsed": ["KHR_interactivity", "KHR_node_selectability"]}
    for each in graph_of(root)["declarations"]:
        each.get("outputValueSockets", {}).pop("event", None)
    player = play(root, strict=False)
    player.select(1)
    assert logged(player) == ["", "bubbled"]


@given(st.text("{}ab ", min_size=1), st.booleans())
def test_an_older_log_shows_braces_that_name_no_input(text, has_severity):
    b = Builder()
    message = f"{text} {{door}}"
    on_start(
        b, b.node("debug/log", {"message": message} | ({"severity": 1} if has_severity else {}))
    )
    assert logged(play(dated(b), strict=False)) == [message]


def test_an_older_log_keeps_the_placeholders_that_have_inputs(b):
    on_start(b, b.node("debug/log", {"message": "{door} is {{at}} {n} {"}, n=3))
    player = repaired(dated(b), "empty", "log-severity", "log-braces")
    assert logged(player) == ["{door} is {at} 3 {"]


def test_a_current_log_means_what_the_specification_says(b):
    on_start(b, b.node("debug/log", {"message": "ready"}))
    assert logged(play(b, strict=False)) == [""]
    on_start(b, b.log("{door}"))
    assert load(b, strict=False).graphs == [None]

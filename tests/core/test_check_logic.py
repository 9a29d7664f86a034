"""The mistakes in a graph's logic that `check` finds, and the sound graphs that it leaves alone."""

import json
from math import inf, pi

import pytest
from flowgraph_core import load
from flowgraph_core.check.assertions import run_scenario
from flowgraph_core.check.checker import Options, check_file
from flowgraph_core.check.logic.events import is_misspelling
from support import mistakes, scenes
from support.corpus import CORPUS, needs_corpus
from support.graphs import on_start

UP, GREY = (0.0, 1.0, 0.0), (0.5, 0.5, 0.5)
PLACE = "/nodes/1/translation"


@pytest.fixture
def b():
    return scenes.named("Button", "Door", "Lever")


@pytest.fixture
def warnings(b, tmp_path):
    return lambda: warned(b.save(tmp_path / "a.glb"))


def warned(path, effort=0.1):
    found = check_file(str(path), Options(effort=effort))["diagnostics"]
    return [each["code"] for each in found if each["severity"] != "info"]


def on_click(b, node, *chain):
    return b.node("event/onSelect", {"nodeIndex": node}).to(*chain)


def when(b, condition, *chain):
    return b.node("flow/branch", condition=condition).to(true=chain[0].to(*chain[1:]))


@needs_corpus
@pytest.mark.parametrize(
    ("name", "codes"),
    {
        "event_misspelt": ["event-not-received"],
        "stuck_state": ["never-taken", "stuck-state"],
        "never_true": ["never-taken"],
        "colour_in_bytes": ["out-of-range"],
        "zero_rotation": ["out-of-range"],
        "material_on_nothing": ["never-shown"],
        "handler_twice": ["repeated-handler"],
        "stale_end_time": ["animation-time"],
        "fault_behind_a_code": [*["differs-in-babylon"] * 3, "unhandled-err"],
    }.items(),
)
def test_the_small_mistakes(name, codes):
    assert warned(CORPUS.parent / f"inputs/mistakes/{name}.gltf", effort=1) == codes


@needs_corpus
@pytest.mark.parametrize(
    ("model", "name"), [(model, name) for model, each in mistakes.MISTAKES.items() for name in each]
)
def test_mistakes_planted_in_the_showcase_models(model, name, tmp_path):
    change, code = mistakes.MISTAKES[model][name]
    path = mistakes.planted(model, change, tmp_path)
    found = check_file(str(path), Options(effort=0.05))["diagnostics"]
    codes = [each["code"] for each in found if each["severity"] != "info"]
    assert code in codes if code else codes == []
    for each in (each for each in found if each["code"] in ("unhandled-err", "nan-written")):
        replayed = run_scenario(load(path), "", json.dumps(each["scenario"])).diagnostics
        assert each["message"] in [one.message for one in replayed]


@pytest.mark.parametrize(("goal", "codes"), [(500, []), (-1, ["never-taken"])])
def test_a_count_that_no_run_reaches_is_no_proof(b, tmp_path, goal, codes):
    count, move = b.variable("count", 0), b.assign(PLACE, UP)
    step = b.set(count, b.math("add", b.get(count), 1))
    on_click(b, 0, step, when(b, b.math("eq", b.get(count), goal * 1000), move))
    result = check_file(str(b.save(tmp_path / "a.glb")), Options(effort=0.1))
    assert [each["code"] for each in result["diagnostics"]] == codes
    assert [each.rpartition("/")[2] for each in result["exercised"][0]["never_ran"]] == [
        str(move.index)
    ]


def test_a_deliberate_ending(b, warnings):
    """The door opens and closes, until the lever breaks it for good."""
    state = b.variable("state", 0)
    for node, old, new in ((0, 0, 1), (1, 1, 0), (2, 1, 2)):
        move = b.assign(PLACE, (0.0, float(new), 0.0))
        on_click(b, node, when(b, b.math("eq", b.get(state), old), b.set(state, new), move))
    assert warnings() == []


@pytest.mark.parametrize(
    ("afterwards", "codes"), [(False, []), (None, []), (True, ["stuck-state"])]
)
def test_a_flag_that_is_never_reset(b, warnings, afterwards, codes):
    busy = b.variable("busy", False)
    wait = b.node("flow/setDelay", duration=1.0)
    wait.to(done=b.assign(PLACE, UP) if afterwards is None else b.set(busy, afterwards))
    on_click(b, 0, when(b, b.math("not", b.get(busy)), b.set(busy, True), wait))
    assert warnings() == codes


def test_a_guard_whose_flag_is_never_set(b, warnings):
    on_click(b, 0, when(b, b.math("not", b.get(b.variable("busy", False))), b.assign(PLACE, UP)))
    assert warnings() == ["fixed-condition"]


@pytest.mark.parametrize(
    ("heard", "sent", "codes"),
    [
        ("open", "opened", []),
        ("reset", "scoreChanged", []),
        ("open", "Open", ["event-not-received"]),
        (None, None, ["event-not-received", "event-not-sent"]),
        ("_open", "_shut", ["event-not-received", "event-not-sent"]),
    ],
)
def test_events_with_an_id_may_be_for_the_host_page(b, warnings, heard, sent, codes):
    b.node("event/receive", {"event": b.event(heard)}).to(b.assign(PLACE, UP))
    on_click(b, 0, b.node("event/send", {"event": b.event(sent)}))
    assert warnings() == codes


def test_which_names_are_misspellings():
    alike = ["doorOpen door_open", "color colour", "recieve receive", "start strat", "opne open"]
    apart = ["close closed", "show shown", "door1 door2", "moveX moveY", "lock unlock", "on off"]
    apart += ["lock look", "ping pong", "button_a button_b", "light night"]
    assert [each for each in alike + apart if is_misspelling(*each.split())] == alike


@pytest.mark.parametrize(
    ("end", "codes"), [(0.5, []), (1.0, []), (3.0, []), (inf, []), (1.4, ["animation-time"])]
)
def test_whole_repeats_of_an_animation_are_meant(b, warnings, end, codes):
    b.animation(PLACE, [0.0, 1.0], [UP, GREY])
    end = b.math("Inf") if end == inf else end
    times = {"startTime": 0.0, "endTime": end, "speed": 1.0}
    on_click(b, 0, b.node("animation/start", animation="/animations/0", **times))
    assert warnings() == codes


@pytest.mark.parametrize(("angle", "codes"), [(pi / 2, []), (2.5 * pi, []), (90.0, ["wrong-unit"])])
def test_an_angle_in_degrees(b, warnings, angle, codes):
    turn = b.node("math/quatFromAxisAngle", axis=UP, angle=angle)
    on_click(b, 0, b.pointer("set", "/nodes/1/rotation", "float4", value=turn))
    assert warnings() == codes


@pytest.mark.parametrize(("resets", "codes"), [((0, 1), []), ((0,), ["overwritten"])])
def test_resetting_all_before_choosing_one_is_meant(b, warnings, resets, codes):
    scales = [b.assign(f"/nodes/{each}/scale", GREY) for each in reversed(resets)]
    on_click(b, 0, *scales, b.assign("/nodes/0/scale", UP))
    assert warnings() == codes


@pytest.mark.parametrize(("is_read", "codes"), [(True, []), (False, ["never-shown"])])
def test_an_empty_that_the_graph_reads_may_be_moved(b, warnings, is_read, codes):
    del b.root["nodes"][1]["mesh"]
    on_start(b, b.assign(PLACE, UP))
    place = b.pointer("get", PLACE, "float3") if is_read else GREY
    on_click(b, 0, b.pointer("set", "/nodes/2/translation", "float3", value=place))
    assert warnings() == codes


def test_a_value_that_leaves_its_range_has_the_shortest_scenario(b, tmp_path):
    b.root["materials"] = [{"pbrMetallicRoughness": {"roughnessFactor": 0.5}}]
    b.root["meshes"][0]["primitives"][0]["material"] = 0
    pointer = "/materials/0/pbrMetallicRoughness/roughnessFactor"
    more = b.math("add", b.pointer("get", pointer, "float"), 0.2)
    on_click(b, 2, b.pointer("set", pointer, "float", value=more))
    on_click(b, 0, b.assign(PLACE, UP))
    (found,) = check_file(str(b.save(tmp_path / "a.glb")), Options(effort=0.1))["diagnostics"]
    scenario = found["scenario"]
    assert found["code"] == "out-of-range"
    assert [each["select"] for each in scenario["inputs"]] == ["Lever"] * 3
    scenario["expect"] = [{"time": scenario["seconds"], "pointer": pointer, "equals": 1.1}]
    (tmp_path / "a.scenario.json").write_text(json.dumps(scenario))
    (test,) = check_file(str(tmp_path / "a.glb"), Options(effort=0.1))["tests"]
    assert test["passed"]


@pytest.mark.parametrize(("node", "codes"), [(0, []), (2, ["unpaired-hover"])])
def test_a_hover_that_ends_on_another_node(b, warnings, node, codes):
    b.node("event/onHoverIn", {"nodeIndex": 0}).to(b.assign(PLACE, UP))
    b.node("event/onHoverOut", {"nodeIndex": node}).to(b.assign(PLACE, GREY))
    assert warnings() == codes


@pytest.mark.parametrize(("node", "codes"), [(0, []), (2, ["no-effect"])])
def test_a_button_that_is_made_clickable_again(b, warnings, node, codes):
    pointer = "/nodes/{}/extensions/KHR_node_selectability/selectable"
    wait = b.node("flow/setDelay", duration=1.0).to(done=b.assign(pointer.format(node), True))
    on_click(b, 0, b.assign(pointer.format(0), False), wait)
    assert warnings() == codes


def test_a_branch_at_the_start_may_test_the_initial_state(b, warnings):
    is_open = b.variable("is open", False)
    on_start(b, when(b, b.get(is_open), b.assign(PLACE, UP)))
    on_click(b, 0, b.set(is_open, b.math("not", b.get(is_open))))
    assert warnings() == []


@pytest.mark.parametrize("is_cleared", [True, False])
def test_a_flag_whose_reset_after_a_delay_was_deleted(b, warnings, is_cleared):
    free, delay = b.variable("free", True), b.node("flow/setDelay", duration=1.0)
    if is_cleared:
        delay.to(done=b.set(free, True))
    on_click(b, 0, when(b, b.get(free), b.set(free, False), b.log("Go"), delay))
    assert warnings() == ([] if is_cleared else ["no-effect"])

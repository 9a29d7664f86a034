"""What `check` finds in one file."""

import json
import shutil
from math import nan

import pytest
from flowgraph_core import Typed
from flowgraph_core.check.checker import Options, check_file
from flowgraph_core.cli import main
from flowgraph_core.formats.gltf.document import Span
from make_example import EXAMPLE
from support import corpus, scenes
from support.corpus import KHRONOS_TESTS, MODELS, needs_corpus
from support.graphs import GRAPH, graph_of, on_event, on_start

SELECTABLE = "/nodes/0/extensions/KHR_node_selectability/selectable"
ONE = (1.0, 1.0, 1.0)


@pytest.fixture
def b():
    return scenes.named("Door", "Lamp")


@pytest.fixture
def check(tmp_path):
    def check(source, plays=False):
        (tmp_path / "a.gltf").write_text(
            json.dumps(source if isinstance(source, dict) else source.json())
        )
        return check_file(str(tmp_path / "a.gltf"), Options(plays=plays))

    return check


def codes(result):
    return [each["code"] for each in result["diagnostics"]]


def test_all_faults_are_listed_with_names_and_repairs_are_grouped(b, check):
    first, second = (b.pointer("set", "/nodes/{n}/scale", "float3", n=n, value=1.0) for n in (0, 1))
    b.node("animation/start", animation="/animations/0")
    root = b.json()
    root["extensions"]["KHR_interactivity"]["graph"] = 5
    found = check(root)["diagnostics"]
    assert {each["severity"] for each in found} == {"error"}
    assert [each["code"] for each in found] == [
        "repair-int-parameter",
        "index-range",
        *["input-type"] * 2,
        *["missing-input"] * 3,
    ]
    assert "2 places" in found[0]["message"] and "upgrade" in found[0]["advice"]
    assert [each["objects"] for each in found[2:4]] == [
        [{"pointer": f"/nodes/{n}", "name": name}] for n, name in enumerate(["Door", "Lamp"])
    ]
    assert found[3]["location"] == f"{GRAPH}/nodes/{second.index}/values/value" and first.index == 0


@pytest.mark.parametrize(
    ("op", "pointer", "type_", "expected"),
    [
        ("set", "/nodes/9/scale", "float3", ["pointer-unresolved"]),
        ("get", "/nodes/[i]/scaling", "float3", ["pointer-unresolved"]),
        ("get", "/materials/[i]/emissiveFactor", "float3", ["pointer-unresolved"]),
        ("set", "/nodes/[i]/rotation", "float3", ["pointer-type"]),
        ("get", "/nodes/0/scale", "float", ["pointer-type"]),
        ("set", "/nodes/[i]/matrix", "float4x4", ["pointer-read-only"]),
        ("set", "/nodes/[i]/scale", "float3", []),
        ("get", "/nodes/[i]/mesh", "int", []),
        ("get", "/nodes/[i]/parent", "ref", ["pointer-unresolved"]),
    ],
)
def test_pointers(b, check, op, pointer, type_, expected):
    node = b.pointer(op, pointer, type_, i=b.get(b.variable("i", 0)), value=Typed(type_))
    on_start(b, node if op == "set" else b.log("{x}", x=node))
    assert [code for code in codes(check(b)) if code != "unused-value"] == expected


def test_a_pointer_whose_failure_is_handled_is_not_a_mistake(b, check):
    probe = b.pointer("get", "/nodes/9/scale", "float3")
    on_start(
        b,
        b.log("{x}", x=probe["isValid"]),
        b.pointer("set", "/nodes/9/scale", "float3", value=ONE).to(err=b.log("")),
    )
    assert codes(check(b, plays=True)) == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda b: b.root["nodes"][0].pop("mesh"), "no mesh"),
        (lambda b: b.root.update(scenes=[{"nodes": [1]}]), "not in the default scene"),
        (lambda b: b.root.update(nodes=[]), "names no node"),
        (lambda b: scenes.put(b.root, SELECTABLE, False), "ever selectable"),
        (
            lambda b: (
                scenes.put(b.root, SELECTABLE, False),
                scenes.set_on_start(b, {SELECTABLE: True}),
            ),
            None,
        ),
        (lambda b: b.root["nodes"].__setitem__(0, {"children": [1]}), None),
    ],
)
def test_handlers_that_can_never_be_picked(b, check, change, words):
    b.node("event/onSelect", {"nodeIndex": 0}).to(b.log("hit"))
    change(b)
    found = check(b)["diagnostics"]
    assert [(each["code"], words in each["message"]) for each in found] == [
        ("never-picked", True)
    ] * bool(words)


def test_unreachable_nodes_are_reported_once_for_each_chain(b, check):
    lost = b.log("{x}", x=b.math("Pi")).to(b.log("further"))
    spare = b.math("neg", b.math("E"))
    on_start(b, b.log("fine"))
    found = [(each["code"], each["location"]) for each in check(b)["diagnostics"]]
    assert found == [
        ("unreachable", f"{GRAPH}/nodes/{lost.index}"),
        ("unused-value", f"{GRAPH}/nodes/{spare.index}"),
    ]


def test_sockets_settings_and_extensions(b, check):
    branch = b.node("flow/branch", {"colour": 1}, condition=True).to(
        true=b.log("a")["start"], out=b.log("b")
    )
    on_start(
        b, b.node("flow/for", {"initialIndex": 0.5}, startIndex=0, endIndex=1).to(loopBody=branch)
    )
    b.node("vendor/onBeat").to(b.log("beat"))
    root = b.json() | {"extensionsUsed": ["VND_music"]}
    graph_of(root)["declarations"][-1]["extension"] = "VND_music"
    expected = [
        "default-configuration",
        "extensions-used",
        "ignored-configuration",
        "missing-socket",
        "missing-socket",
    ]
    assert sorted(codes(check(root))) == [*expected, "unreachable", "unsupported-operation"]


def test_a_variable_that_is_always_nan(b, check):
    never, later, _unread = (
        b.variable(name, Typed("float")) for name in ("never", "later", "unread")
    )
    on_start(b, b.set(later, b.get(never)), b.log("{x}", x=b.get(later)))
    (found,) = check(b)["diagnostics"]
    assert (found["code"], found["objects"][0]["name"]) == ("nan-variable", "never")


@needs_corpus
def test_the_showcase_models_give_no_noise():
    for path in [*MODELS.glob("*.glb"), *corpus.CORPUS.glob("ref-dialect/models/*.glb")]:
        result = check_file(str(path), Options())
        assert [code for code in codes(result) if not code.startswith("repair-")] == []
        # In Events, 18 nodes answer events for targets that nothing ever names.
        (figures,) = result["exercised"]
        assert figures["nodes"] - figures["covered"] == 18 * path.name.startswith("Events")


def fault_of(b, kind):
    if kind == "unhandled-err":
        return b.pointer(
            "set", "/nodes/[i]/scale", "float3", i=b.get(b.variable("i", 7)), value=ONE
        )
    if kind == "nan-written":
        return b.pointer("set", "/nodes/1/scale", "float3", value=(1.0, nan, 1.0))
    return b.node("flow/while", condition=True)


@pytest.mark.parametrize("kind", ["unhandled-err", "nan-written", "work-limit"])
@pytest.mark.parametrize(
    "trigger", ["event/onSelect", "event/onHoverIn", "event/onHoverOut", "event"]
)
def test_a_runtime_finding_comes_with_a_scenario_that_reproduces_it(
    b, check, tmp_path, capsys, kind, trigger
):
    b.node("event/onTick").to(
        b.pointer("set", "/nodes/[i]/scale", "float3", i=b.get(b.variable("j", 0)), value=ONE)
    )
    fault = fault_of(b, kind)
    on_event(b, "go", fault) if trigger == "event" else b.node(trigger, {"nodeIndex": 0}).to(fault)
    (found,) = check(b, plays=True)["diagnostics"]
    assert (found["code"], found["location"]) == (kind, f"{GRAPH}/nodes/{fault.index}")
    (tmp_path / "s").write_text(json.dumps(found["scenario"]))
    main(["run", str(tmp_path / "a.gltf")])
    assert capsys.readouterr().err == ""
    main(["run", str(tmp_path / "a.gltf"), "--scenario", str(tmp_path / "s")])
    assert found["message"] in capsys.readouterr().err


def test_an_event_storm_that_only_an_outside_event_starts(b, check):
    send = b.node("event/send", {"event": 0})
    on_event(b, "go", b.sequence(send, send))
    assert codes(check(b, plays=True)) == ["event-limit"]


def test_coverage_and_events_without_initial_values(b, check):
    receive = b.node("event/receive", {"event": b.event("resize", size=Typed("float3"))})
    resize = b.pointer("set", "/nodes/0/scale", "float3", value=receive["size"])
    receive.to(resize, b.node("flow/branch", condition=False).to(true=b.log("{x}", x=b.math("Pi"))))
    result = check(b, plays=True)
    (figures,) = result["exercised"]
    assert (codes(result), figures["covered"], figures["nodes"]) == ([], 3, 5)
    assert figures["slowest_tick_ms"] > 0


@pytest.mark.parametrize("name", ["a.scenario.json", "a.json"])
def test_a_scenario_beside_the_asset(tmp_path, name):
    path = str(shutil.copy(EXAMPLE, tmp_path / "a.glb"))
    scenario = corpus.read(EXAMPLE.with_suffix(".scenario.json"))
    scenario["expect"].append({"time": 0, "pointer": "/nodes/0/scale", "equals": [2, 2, 2]})
    (tmp_path / name).write_text(json.dumps(scenario))
    result = check_file(path, Options())
    assert [each["passed"] for each in result["tests"]] == [False, True, True]
    assert [(each["location"], name in each["message"]) for each in result["diagnostics"]] == [
        ("/expect/2", True)
    ]
    (tmp_path / name).write_text("{")
    assert codes(check_file(path, Options())) == ["not-json"] * (name != "a.json")


@needs_corpus
@pytest.mark.parametrize("with_oracle", [True, False])
def test_self_checking_assets_report_each_sub_test(tmp_path, with_oracle):
    paths = (
        KHRONOS_TESTS
        if with_oracle
        else [shutil.copy(path, tmp_path) for path in KHRONOS_TESTS if path.stem in ("mul", "doN")]
    )
    results = [check_file(str(path), Options()) for path in paths]
    failed = [test["name"] for result in results for test in result["tests"] if not test["passed"]]
    assert len(failed) == sum(codes(result).count("sub-test") for result in results)
    if with_oracle:
        wrong = corpus.read(corpus.CORPUS / "khronos/wrong-oracles.json")
        assert sorted(failed) == sorted(each["subTest"] for each in wrong)
        assert sum(len(result["tests"]) for result in results) == 533
    else:
        assert failed == ["math/mul_[a] 345 [b] 0 = 1"] and len(results[0]["tests"]) == 5


def test_only_the_bytes_of_animations_are_read(b, tmp_path, monkeypatch):
    b.accessor([0.0] * 100_000)
    b.animation("/nodes/0/scale", [0.0], [ONE])
    on_start(b)
    lengths, read = [], Span.read
    monkeypatch.setattr(
        Span,
        "read",
        lambda span, start, length: lengths.append(length) or read(span, start, length),
    )
    assert codes(check_file(str(b.save(tmp_path / "a.glb")), Options())) == []
    assert lengths == [4, 12]

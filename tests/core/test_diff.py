"""`flowgraph diff`."""

import json
from struct import pack, unpack

import flowgraph_core as fg
import pytest
from benchmarks import mutants
from blenders import PROJECT
from flowgraph_core import Builder
from flowgraph_core.cli import main
from flowgraph_core.diff import Verdict
from flowgraph_core.formats.gltf.upgrade import upgrade
from support.corpus import MODELS, needs_corpus
from support.graphs import on_start
from support.several_graphs import with_graphs
from support.versions import compared, reordered, saved

EXAMPLES = PROJECT / "examples"
SHORT = 0.05
"""The effort for a search that is to find nothing."""


@pytest.fixture
def diff(tmp_path):
    def run(old, new, effort=1):
        paths = saved(old, tmp_path / "a.gltf"), saved(new, tmp_path / "b.gltf")
        return compared(*paths, effort=effort)

    return run


def on_click(b, node, *chain):
    return b.node("event/onSelect", {"nodeIndex": node}).to(*chain)


def counter(limit=3, names=("Lamp", "Plus", "Reset"), variable="count", lamp="Lamp"):
    """The lamp grows once Plus has been clicked some times."""
    b = Builder(nodes=[{"name": each} for each in names])
    count = b.variable(variable, 0)
    grow = b.assign(f"/nodes/{names.index(lamp)}/scale", (2.0, 2.0, 2.0))
    test = b.node("flow/branch", condition=b.math("ge", b.get(count), limit)).to(true=grow)
    on_click(b, names.index("Plus"), b.set(count, b.math("add", b.get(count), 1)), test)
    on_click(b, names.index("Reset"), b.set(count, 0))
    return b


def test_it_prints_the_change_and_saves_the_shortest_scenario_for_run(tmp_path, capsys):
    old, new = (str(counter(n).save(tmp_path / f"{n}.glb")) for n in (3, 4))
    scenario = tmp_path / "s.json"
    assert main(["diff", old, new, "-o", str(scenario)]) == 1
    assert capsys.readouterr().out.splitlines()[2:-1] == [
        "  on click Plus:",
        "-   if $count >= 3:",
        "+   if $count >= 4:",
        "",
        "They behave differently:",
        "   0.000 s  click Plus",
        "   0.017 s  click Plus",
        "   0.033 s  click Plus",
        "   0.050 s  Lamp.scale",
        "              A: (2, 2, 2)",
        "              B: (1, 1, 1)",
    ]
    for path, has_grown in ((old, True), (new, False)):
        assert main(["run", path, "--scenario", str(scenario)]) == 0
        assert ("/nodes/0/scale = (2, 2, 2)" in capsys.readouterr().out) == has_grown


def test_a_difference_behind_many_clicks_is_found(diff):
    assert len(diff(counter(70), counter(71)).counterexample.inputs) == 70


def test_any_of_many_meshes_and_handlers_is_tried_where_the_change_is(diff):
    def panel(listener=0, last="last"):
        """The root has a group of 40 meshes and one more. Each of 450 others has a handler."""
        nodes = [{"children": [1, 2]}, {"children": list(range(3, 43))}, {"children": [43]}]
        b = Builder(nodes=[*nodes, *({"mesh": 0} for _ in range(491))], meshes=[{"primitives": []}])
        on_click(b, listener, b.log("panel"))
        for node in range(44, 494):
            on_click(b, node, b.log(last if node == 493 else "other"))
        return b

    for other, clicked in ((panel(listener=1), 43), (panel(last="changed"), 493)):
        ((_, _, given),) = diff(panel(), other).counterexample.inputs
        assert given.target == clicked


def test_order_indices_and_names_are_no_difference(diff):
    other = counter(names=("Reset", "Wall", "Plus", "Lamp"))
    found = diff(counter(), reordered(other.json(), 1, keeps_handlers=False))
    assert (found.verdict, found.logic, found.scene) == (Verdict.PROVED_SAME, [], [])
    found = diff(counter(), counter(names=("Bulb", "Plus", "Reset"), variable="n", lamp="Bulb"))
    assert (found.verdict, found.scene) == (Verdict.PROVED_SAME, ["Lamp is now called Bulb"])


def test_other_logic_with_the_same_behaviour_is_not_called_proved(tmp_path, capsys):
    other = counter()
    on_start(other, other.set(other.variable("unused", 0), 5))
    paths = [str(b.save(tmp_path / f"{i}.glb")) for i, b in enumerate((counter(), other))]
    assert main(["diff", *paths, "--effort", str(SHORT), "-o", str(tmp_path / "s.json")]) == 0
    assert "The logic differs, but no scenario was found" in capsys.readouterr().out
    assert not (tmp_path / "s.json").exists()


def test_the_last_bits_of_a_float_are_no_difference(diff):
    def delayed(seconds):
        b = Builder()
        on_start(b, b.node("flow/setDelay", duration=seconds).to(done=b.log("now")))
        return b

    assert diff(delayed(0.1), delayed(*unpack("f", pack("f", 0.1)))).verdict is Verdict.PROVED_SAME
    assert diff(delayed(0.1), delayed(0.11)).counterexample.seconds == pytest.approx(0.1)


def test_the_order_of_handlers_counts_where_it_shows(diff):
    def logs(*texts):
        b = Builder()
        for text in texts:
            on_start(b, b.log(text))
        return b

    (found,) = diff(logs("a", "b"), logs("b", "a")).counterexample.discrepancies
    assert (found.old, found.new) == ('log "a"', 'log "b"')


def test_events_from_and_to_the_host(diff):
    def echo(factor, name="in"):
        b = Builder()
        receive = b.node("event/receive", {"event": b.event(name, x=0.0)})
        scaled = b.math("mul", receive["x"], factor)
        receive.to(b.node("event/send", {"event": b.event("out", x=0.0)}, x=scaled))
        return b

    (found,) = diff(echo(2.0), echo(3.0)).counterexample.discrepancies
    assert (found.old, found.new) == ('send "out"(x: 0.6)', 'send "out"(x: 0.9)')
    assert diff(echo(2.0), echo(2.0, "In")).verdict is Verdict.DIFFERENT


def dice(top=6.0, padding=0, is_shared=False):
    """Logs two random numbers each tick, after some steps that do nothing."""
    b = Builder()
    first = b.node("math/random")
    second = first if is_shared else b.node("math/random")
    idle = [b.set(b.variable(f"v{i}", 0.0), b.node("math/random")) for i in range(padding)]
    b.node("event/onTick").to(*idle, b.log("{a} {b}", a=b.math("mul", first, top), b=second))
    return b


def test_versions_never_differ_by_chance(diff):
    assert diff(dice(), reordered(dice(padding=3).json(), 2), SHORT).verdict is Verdict.NONE_FOUND


@pytest.mark.parametrize("other", [dice(5.0), dice(is_shared=True)])
def test_a_change_to_random_numbers_is_found_with_a_scenario_that_repeats_it(diff, other):
    assert diff(dice(), other).counterexample.is_repeatable


def test_a_rare_start_is_found_with_another_seed(diff):
    def lucky(chance):
        b = Builder()
        test = b.node("flow/branch", condition=b.math("lt", b.node("math/random"), chance))
        on_start(b, test.to(true=b.log("lucky")))
        return b

    assert diff(lucky(0.1), lucky(0.2)).verdict is Verdict.DIFFERENT


def test_the_scene_counts_only_where_the_graph_depends_on_it(diff):
    def follower(target=1.0, wall=1.0, parent=()):
        places = {"Lamp": 0.0, "Target": target, "Wall": wall}
        b = Builder(nodes=[{"name": k, "translation": [v, 0, 0]} for k, v in places.items()])
        b.root["nodes"][0].update({"children": list(parent)} if parent else {})
        place = b.pointer("get", "/nodes/1/translation", "float3")
        on_click(b, 0, b.pointer("set", "/nodes/0/translation", "float3", value=place))
        return b

    assert diff(follower(), follower(wall=9.0)).verdict is Verdict.PROVED_SAME
    found = diff(follower(), follower(target=2.0))
    assert (found.verdict, found.logic) == (Verdict.DIFFERENT, [])
    assert found.scene == ["Target.translation was (1, 0, 0), and is (2, 0, 0)"]
    assert diff(follower(), follower(parent=[2]), SHORT).scene == ["Wall has another parent"]


def painted(meshes, names=("Oak", "Oak")):
    """A click on Arm paints the last material."""
    b = Builder(nodes=[{"name": name} for name in ("Arm", "Leg")])
    b.root["materials"] = [{"name": each} for each in names]
    b.root["meshes"] = [{"primitives": [{"material": i}]} for i in range(len(names))]
    for node, mesh in zip(b.root["nodes"], meshes, strict=True):
        node.update({} if mesh is None else {"mesh": mesh})
    on_click(b, 0, b.assign(f"/materials/{len(names) - 1}/emissiveFactor", (1.0, 0.0, 0.0)))
    return b


@pytest.mark.parametrize(
    ("meshes", "line"), [((None, 1), "has a mesh in only one"), ((0, 1), "is on other meshes")]
)
def test_a_lost_or_swapped_mesh_is_not_proved_the_same(meshes, line, diff):
    names = "Oak", "Steel"
    found = diff(painted((1, 0), names), painted(meshes, names), SHORT)
    assert found.verdict is not Verdict.PROVED_SAME and any(line in each for each in found.scene)


def test_dropping_a_materials_unused_namesake_is_no_difference(diff):
    assert diff(painted((1, None)), painted((0, None), ["Oak"])).verdict is Verdict.PROVED_SAME


def test_other_keyframes_are_a_difference(diff):
    def lifted(height):
        b = Builder(nodes=[{"name": "Lift"}])
        b.animation("/nodes/0/translation", [0.0, 1.0], [(0.0, 0.0, 0.0), (0.0, height, 0.0)])
        times = {"startTime": 0.0, "endTime": 1.0, "speed": 1.0}
        on_start(b, b.node("animation/start", animation="/animations/0", **times))
        return b

    assert diff(lifted(1.0), lifted(1.0)).verdict is Verdict.PROVED_SAME
    assert diff(lifted(1.0), lifted(2.0)).verdict is Verdict.DIFFERENT


def test_a_computed_index_is_not_proved_across_a_renumbering(diff):
    def second(*names):
        b = Builder(nodes=[{"name": each} for each in names])
        index = b.math("add", 0, 1)
        on_start(b, b.pointer("set", "/nodes/[i]/scale", "float3", i=index, value=(2.0, 2.0, 2.0)))
        return b

    assert diff(second("A", "B"), second("B", "A")).verdict is Verdict.DIFFERENT


def test_a_stripped_graph_is_a_difference(diff):
    stripped = counter(1).json()
    del stripped["extensions"]
    assert diff(counter(1), stripped).verdict is Verdict.DIFFERENT
    assert diff(stripped, stripped).verdict is Verdict.PROVED_SAME


@pytest.mark.parametrize(
    ("name", "old", "new"), [("babylon", "0.05", "0.06"), ("flowlab", "-4", "-5")]
)
def test_other_formats(name, old, new, tmp_path):
    path, other = EXAMPLES / f"walker.{name}.json", tmp_path / "other.json"
    assert compared(path, path).verdict is Verdict.PROVED_SAME
    other.write_text(path.read_text().replace(old, new))
    found = compared(path, other).counterexample
    assert json.loads(found.scenario)["inputs"][0]["keyDown"]


@needs_corpus
@pytest.mark.parametrize("name", ["Ghost", "Sundial", "WhackAMole"])
def test_an_upgrade_is_proved_the_same(name, tmp_path):
    upgrade(MODELS / f"{name}.glb", tmp_path / "new.glb")
    found = compared(MODELS / f"{name}.glb", tmp_path / "new.glb")
    assert (found.verdict, found.logic, found.scene) == (Verdict.PROVED_SAME, [], [])


@needs_corpus
def test_a_sample_of_the_mutation_benchmark(tmp_path):
    judged = list(mutants.outcomes("TrafficLight", 4, 0, tmp_path))
    assert any(each.is_changed for each in judged)
    assert all(each.is_changed == (each.verdict is Verdict.DIFFERENT) for each in judged)


def test_bad_input(tmp_path, capsys):
    good, broken = str(counter().save(tmp_path / "a.glb")), counter().json()
    broken["extensions"]["KHR_interactivity"]["graphs"][0]["nodes"][0]["declaration"] = 99
    assert main(["diff", good, str(saved(broken, tmp_path / "broken.gltf"))]) == 1
    assert "broken.gltf" in capsys.readouterr().err
    assert main(["diff", good, str(tmp_path / "missing.glb")]) == 1
    assert main(["diff", good, good, "--graph", "3"]) == 1
    for wrong in (["-o", good], ["--effort", "0"], ["--effort", "nan"]):
        assert main(["diff", good, good, *wrong]) == 2
    assert fg.load(good).errors == []


def test_all_of_a_files_graphs_are_compared_as_they_run_together(tmp_path, capsys):
    def file(height):
        first, second = Builder(nodes=[{"name": "Ball"}]), Builder()
        on_click(first, 0, first.node("event/send", {"event": first.event("_own")}))
        first.node("event/receive", {"event": 0}).to(first.log("Heard"))
        on_click(first, 0, first.node("event/send", {"event": first.event("kick")}))
        rise = second.assign("/nodes/0/translation", (0.0, height, 0.0))
        second.node("event/receive", {"event": second.event("kick")}).to(rise)
        return str(saved(with_graphs(first, second), tmp_path / f"{height}.gltf"))

    old, new, scenario = file(1.0), file(2.0), str(tmp_path / "s.json")
    assert main(["diff", old, new]) == 0
    assert main(["diff", old, old, "--graph", "all"]) == 0
    assert "proved" in capsys.readouterr().out
    assert main(["diff", old, new, "--graph", "all", "-o", scenario]) == 1
    assert "B: (0, 2, 0)" in capsys.readouterr().out
    assert main(["run", new, "--scenario", scenario]) == 0
    assert "/nodes/0/translation = (0, 2, 0)" in capsys.readouterr().out
    alone = str(counter().save(tmp_path / "alone.glb"))
    assert main(["diff", alone, new, "--graph", "all"]) == 1

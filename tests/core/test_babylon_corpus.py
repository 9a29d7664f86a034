"""Editor files, against the results that Babylon.js gave for them."""

import flowgraph_core as fg
import pytest
from blenders import CORPUS
from flowgraph_core.formats.babylon.blocks import BLOCKS
from flowgraph_core.formats.babylon.literals import parse
from flowgraph_core.formats.babylon.saved_graph import POINTER_PARSER, REFUSED
from support.babylon_cases import differences, in_scene, is_close
from support.corpus import needs_corpus, read

pytestmark = needs_corpus
FOLDER = CORPUS / "babylon"
CASES = sorted(
    path.name.removesuffix(".expected.json") for path in FOLDER.glob("cases/*.expected.json")
)
REFUSED_CASES = [name for name in CASES if name.startswith(("code", "load_json"))]
PLAYED = [
    n
    for n in CASES
    if n not in REFUSED_CASES and not n.startswith(("bug", "property_alias", "physics"))
]


def case(name):
    expected = read(FOLDER / "cases" / f"{name}.expected.json")
    path = FOLDER / "cases" / expected["file"]
    is_own = expected["scene"].get("fromFile")
    return fg.load(path) if is_own else in_scene(read(path), read(FOLDER / "scene.json")), expected


@pytest.mark.parametrize("name", PLAYED)
def test_a_case_gives_babylons_results(name):
    asset, expected = case(name)
    player = fg.Player(asset)
    assert differences(asset, expected, player) == []
    warned = [each.message for each in player.unhandled if each.code == "cut-short"]
    assert bool(warned) == bool(expected["engineMessages"])
    for each in expected["exceptions"]:
        assert f"In frame {each['frame']}," in player.unhandled[0].message


@pytest.mark.parametrize("name", PLAYED)
def test_a_case_is_the_same_when_it_is_debugged_or_replayed(name):
    asset, expected = case(name)
    debugger = fg.Debugger(asset)
    assert differences(asset, expected, debugger) == []
    twin = fg.Player(asset, journal=debugger.journal)
    twin.replay(debugger.frame)
    assert repr(twin.state) == repr(debugger.state)
    end, steps = repr(debugger.state), 0
    while steps < 12 and (debugger.step_back() or debugger.pause.node is not None):
        steps += 1
    debugger.resume()
    assert steps and repr(debugger.state) == end


@pytest.mark.parametrize("name", [each for each in CASES if each.startswith("physics")])
def test_a_physics_case_is_within_a_hundredth_of_havoks_results(name):
    expected, scene = read(FOLDER / "cases" / f"{name}.expected.json"), read(FOLDER / "scene.json")
    meshes = {each["name"]: each for each in scene["meshes"]}
    surface = {"friction": 0.2, "restitution": 0}
    meshes["sphere"] |= {"position": [0, 2, 0], "body": {"mass": 2, "shape": "sphere", **surface}}
    meshes["ground"] |= {"body": {"mass": 0, "shape": "plane", **surface}}
    scene["gravity"] = [0, expected["scene"]["physics"]["gravity"], 0]
    asset = in_scene(read(FOLDER / "cases" / expected["file"]), scene)
    assert differences(asset, expected, tolerance=0.01) == []


@pytest.mark.parametrize("name", REFUSED_CASES)
def test_what_cannot_run_is_refused_with_its_id_and_class(name):
    path = FOLDER / "cases" / f"{name}.json"
    asset, root = fg.load(path), read(path)
    blocks = [each for graph in root.get("_flowGraphs", [root]) for each in graph["allBlocks"]]
    refused = [each for each in blocks if each["className"] in {*REFUSED, POINTER_PARSER}]
    assert asset.graphs == [None] and len(asset.errors) == len(refused) > 0
    for block, fault in zip(refused, asset.errors, strict=True):
        assert block["uniqueId"] in fault.message and block["className"] in fault.message


def test_babylons_defects_are_not_copied():
    player = fg.Player(case("bug_small_matrix_literals")[0])
    player.start()
    assert (player.variables["det2"], player.variables["det3"]) == (-2, -3)
    asset, expected = case("bug_coordinates_system")
    player = fg.Player(asset)
    player.send(expected["inputs"][0]["id"])
    assert is_close(next(iter(player.variables)), (2.5, 1.5, 1.0))


def test_a_stored_vector_is_a_copy():
    player = fg.Player(case("property_aliasing")[0])
    player.start()
    before = list(player.variables)
    player.tick()
    assert list(player.variables) == before and player.get("/nodes/1/translation")[0] != -1.5


def test_every_class_in_the_catalogue_has_its_sockets_or_is_refused():
    classes = read(FOLDER / "blocks.json")["blocks"]
    assert {each["className"] for each in classes} == {*BLOCKS, *REFUSED}
    for each in (each for each in classes if each["className"] in BLOCKS):
        for variant in filter(
            None, [{**each, "config": each["instantiatedWith"]}, each.get("variant")]
        ):
            if "eventData" in variant["config"]:
                continue
            config = {key: parse(value, lambda _: None) for key, value in variant["config"].items()}
            sockets = BLOCKS[each["className"]].sockets(config)
            names = ("dataInputs", "dataOutputs")
            for own, side in zip(sockets[:2], map(variant.get, names), strict=True):
                assert own.keys() == {socket["name"] for socket in side}, each["className"]
            for socket in variant["dataInputs"]:
                default = parse(socket.get("default"), lambda _: None)
                assert is_close(sockets.inputs[socket["name"]], default), (
                    each["className"],
                    socket,
                )
            assert set(sockets.signal_inputs) == set(variant["signalInputs"])
            assert {*sockets.signal_outputs, "error"} == {*variant["signalOutputs"], "error"}

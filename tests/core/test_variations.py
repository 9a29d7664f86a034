"""A file that is saved in another ordinary way gives the same result."""

import base64
import json
import struct
from urllib.parse import quote

import flowgraph_core as fg
import pytest
from blenders import PROJECT
from flowgraph_core.check.checker import Options, check_file
from flowgraph_core.cli import main
from make_example import build
from support.editor_graphs import Graph, coordinator, mesh
from support.graphs import logged, on_start

EXAMPLES = PROJECT / "examples"
NAME = "Tür 扉 باب #1 100% 🚪"


def floats(root):
    return json.loads(json.dumps(root), parse_int=float)


SPELLINGS = {
    "byte-order mark": lambda root: json.dumps(root).encode("utf-8-sig"),
    "UTF-16": lambda root: json.dumps(root).encode("utf-16"),
    "CRLF": lambda root: json.dumps(root, indent="\t").replace("\n", "\r\n").encode(),
    "5.0": lambda root: json.dumps(floats(root)).encode(),
}


@pytest.fixture(params=["all_lit", "walker.babylon", "walker.flowlab"])
def example(request):
    """The JSON of an asset and of its scenario."""
    name = request.param
    scenario = json.loads((EXAMPLES / f"{name}.scenario.json").read_bytes())
    if name == "all_lit":
        return build().json(), scenario
    return json.loads((EXAMPLES / f"{name}.json").read_bytes()), scenario


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_asset_and_its_scenario(example, spelling, tmp_path, capsys):
    def outcome(folder, names, encode):
        folder.mkdir()
        asset, scenario = (str(folder / name) for name in names)
        for name, root in zip(names, example, strict=True):
            (folder / name).write_bytes(encode(root))
        statuses = main(["run", asset, "--scenario", scenario]), main(["inspect", asset])
        checked = check_file(asset, Options())
        passed = [each["passed"] for each in checked["tests"]]
        return statuses, passed, checked["diagnostics"], capsys.readouterr()

    clean = outcome(tmp_path / "a", ["a.json", "a.scenario.json"], lambda x: json.dumps(x).encode())
    names = [f"{NAME}.JSON", f"{NAME}.SCENARIO.JSON"]
    assert outcome(tmp_path / NAME, names, SPELLINGS[spelling]) == clean
    assert clean[:2] == ((0, 0), [True] * len(example[1]["expect"]))


@pytest.mark.parametrize(
    "uri", [quote(f"in/{NAME}.bin"), f"./in\\{quote(NAME)}.bin", "in/../in/Tür.bin", "DATA"]
)
def test_a_buffers_uri(uri, tmp_path):
    b, data = fg.Builder(nodes=[{}]), struct.pack("<4f", 2, 3, 4, 0)
    clip = b.animation("/nodes/0/scale", [0.0], [(2.0, 3.0, 4.0)])
    on_start(b, b.node("animation/start", animation=clip, startTime=0.0, endTime=0.0, speed=1.0))
    root = b.json()
    root["buffers"][0]["uri"] = uri.replace("DATA", f"data:;base64,{quote(base64.b64encode(data))}")
    for folder in ("in", "out"):
        (tmp_path / folder).mkdir()
    for name in (NAME, "Tür"):
        (tmp_path / f"in/{name}.bin").write_bytes(data)
    (tmp_path / "a.gltf").write_text(json.dumps(root))
    assert main(["upgrade", str(tmp_path / "a.gltf"), "-o", str(tmp_path / "out/a.GLTF")]) == 0
    for path in ("a.gltf", "out/a.GLTF"):
        player = fg.Player(fg.load(tmp_path / path))
        player.tick()
        assert player.get("/nodes/0/scale") == (2, 3, 4)


def test_babylons_names_in_any_script_and_ids_that_are_numbers(tmp_path):
    g = Graph()
    g.on("SceneReady", g.log(g.read(mesh(NAME), "name")))
    text = json.dumps(coordinator(g), ensure_ascii=False)
    text = text.replace('"Graph 1 signalInputs in"', "5.0", 1)
    text = text.replace('"Graph 1 signalInputs in"', "5")
    (tmp_path / "a").write_text(text, "utf-8")
    player = fg.Player(fg.load(tmp_path / "a"))
    player.start()
    assert logged(player) == [NAME]


def test_an_oracles_indices(tmp_path):
    b = fg.Builder()
    on_start(b, b.set(b.variable("ok", False), True))
    oracle = {"tests": [{"subTests": [{"name": "a", "successResultVarId": 0.0}]}]}
    (tmp_path / "a.JSON").write_text(json.dumps(oracle))
    tests = check_file(str(b.save(tmp_path / "a.GLB")), Options())["tests"]
    assert tests == [{"name": "a", "passed": True}]

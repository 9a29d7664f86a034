"""`flowgraph attach`, after the real gltfpack and glTF-Transform."""

import json
import shutil
from copy import deepcopy

import babylon
import optimisers
import pytest
from blenders import PROJECT
from flowgraph_core import Builder, FlowgraphError, Player, Typed, load
from flowgraph_core.attach import attach
from flowgraph_core.cli import main
from flowgraph_core.formats.gltf import open_document
from support import compressed
from support.attaching import RECIPE, TOOLS, assert_same_behaviour, attached, gltfpack, transform
from support.compressed import needs_node
from support.corpus import CORPUS, MODELS, needs_corpus
from support.scenes import TEXTURE, named, quad, set_on_start, watch

COLOUR = "pbrMetallicRoughness/baseColorFactor"
OFFSET = "pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset"
CHAIR = PROJECT / "examples" / "chair.glb"


def on_click(b, node, *steps):
    handler = b.node("event/onSelect", {"nodeIndex": node})
    return handler.to(b.sequence(*steps)) if steps else handler


def refusal(b, tool, folder):
    with pytest.raises(FlowgraphError) as caught:
        attached(b.save(folder / "made.glb"), tool, folder)
    assert not (folder / "out").exists()
    assert {each.code for each in caught.value.diagnostics} == {"not-attached"}
    return str(caught.value)


def edited(change):
    """A tool that removes the graph, and changes the JSON."""

    def tool(source, target):
        root = open_document(shutil.copyfile(source, target)).json
        del root["extensions"]
        change(root)
        compressed.rewrite(target, root)

    return tool


@needs_node
@needs_corpus
@pytest.mark.parametrize("tool", TOOLS)
def test_the_recipes_keep_real_models_valid_and_behaving(tool, tmp_path):
    outputs = []
    for model in [*sorted(MODELS.glob("*.glb")), CHAIR]:
        (folder := tmp_path / model.stem).mkdir()
        source, output = attached(model, TOOLS[tool], folder)
        assert_same_behaviour(source, output, most_clicks=3, frames=5)
        before, after = (open_document(each).binary for each in (folder / "target.glb", output))
        assert after.read(0, before.length) == before.read(0, before.length)
        outputs += [source, output]
    codes = [{each["code"] for each in found} for found in babylon.validator_errors(outputs)]
    assert [new - old for old, new in zip(codes[::2], codes[1::2], strict=True)] == [set()] * 8


def hard_cases():
    """Twins, morphs, a pruned empty, equal materials, a scale of zero and computed indices."""
    b = Builder(extensionsUsed=["KHR_node_visibility"])
    same = {"name": "Paint", "pbrMetallicRoughness": {}, "alphaMode": "BLEND"}
    plain = [quad(b, deepcopy(same)) for _ in range(2)]
    face = quad(b, morphs=[(0.0, 1.0, 0.0)])
    b.root["nodes"] = [
        {"name": "Row", "children": [1, 2, 3]},
        {"name": "Twin", "mesh": plain[0], "translation": [3, 0, 0]},
        {"name": "Twin", "mesh": plain[1], "translation": [6, 0, 0]},
        {"name": "Face", "mesh": face, "weights": [0.25]},
        {"name": "Marker", "translation": [0, 7, 0]},
        {"name": "Bud", "mesh": plain[0], "scale": [0, 0, 0], "translation": [0, 0, 2]},
        {"name": "Ghost", "mesh": plain[1], "extensions": {"KHR_node_visibility": {}}},
    ]
    b.root["nodes"][6]["extensions"]["KHR_node_visibility"]["visible"] = False
    three = b.get(b.variable("three", 3))
    marker = b.pointer("get", "/nodes/4/translation", "float3")
    click = on_click(b, 0)
    picked = click["selectedNode"]
    fade = b.animation(f"/materials/1/{COLOUR}", [0, 1], [(1.0,) * 4, (0.0,) * 4])
    steps = [
        b.pointer("set", "/nodes/{n}/translation", "float3", n=picked, value=marker),
        b.pointer("set", "/nodes/[i]/weights/0", "float", i=three, value=0.75),
        b.assign(f"/materials/0/{COLOUR}", (1.0, 0.0, 0.0, 0.5)),
        b.assign("/nodes/5/scale", (2.0, 2.0, 2.0)),
        b.assign("/nodes/6/extensions/KHR_node_visibility/visible", True),
        b.node("animation/start", animation=fade, startTime=0.0, endTime=1.0, speed=1.0),
    ]
    mesh = b.pointer("get", "/nodes/{n}/mesh", "ref", n=picked)
    paint = b.pointer("get", "/meshes/{m}/primitives/0/material", "ref", m=mesh)
    glow = b.pointer("set", "/materials/{m}/emissiveFactor", "float3", m=paint, value=marker)
    click.to(b.sequence(*steps, glow))
    return watch(watch(b, "/nodes.length", "int"), "/nodes/3/weights/0", "float", "weight")


@needs_node
@pytest.mark.parametrize(("tool", "suffix"), [("gltfpack", ".gltf"), ("transform", ".glb")])
def test_hard_cases_behave_as_before(tool, suffix, tmp_path):
    made = hard_cases().save(tmp_path / "made.glb")
    source, output = attached(made, TOOLS[tool], tmp_path, suffix)
    assert list(assert_same_behaviour(source, output).variables) == [3, 7, 0.75]
    assert {m["alphaMode"] for m in open_document(output).json["materials"]} == {"BLEND"}
    if suffix == ".glb":
        assert babylon.validator_errors([output]) == [[]]


@needs_node
@pytest.mark.parametrize("tool", TOOLS)
def test_a_skin_and_a_quantised_animation_keep_their_meaning(tool, tmp_path):
    b = compressed.original(frames=16)
    start = b.node(
        "animation/start", animation="/animations/0", startTime=0.0, endTime=0.5, speed=1.0
    )
    on_click(b, 4, start)
    source, output = attached(b.save(tmp_path / "made.glb"), TOOLS[tool], tmp_path)
    assert_same_behaviour(source, output)
    assert [
        "skin" in n for n in open_document(output).json["nodes"] if n.get("name") == "Body"
    ] == [True]


@needs_node
def test_babylon_plays_an_attached_file_as_flowgraph_does(tmp_path):
    output = attached(hard_cases().save(tmp_path / "made.glb"), gltfpack(RECIPE), tmp_path)[1]
    player = Player(load(output))
    face = player.inputs.node_index("Face")
    (holder,) = player.scene.children[face]
    probes = {5: [f"/nodes/{face}/translation", "var:1", "var:2"]}
    (played,) = babylon.play([output], 6, inputs=[(1, "select", holder)], probes=probes)
    assert played["values"]["5"] == [[0, 7, 0], [7], [0.75]]


def two_squares():
    b = named("Door", "Wall")
    b.root["nodes"][1]["translation"] = [5, 0, 0]
    return b


def clicked():
    b = two_squares()
    b.root["nodes"][1]["mesh"] = quad(b)
    b.root["meshes"][1]["primitives"][0]["indices"] = b.accessor([0, 1, 2], "H")
    on_click(b, 0, b.log("hello"))
    return b


def hinged():
    b = two_squares()
    b.add("nodes", {"name": "Hinge", "children": [0], "translation": [0, 1, 0]})
    return set_on_start(b, {"/nodes/2/scale": (2.0, 2.0, 2.0)})


def scrolled():
    b = Builder(**deepcopy(TEXTURE), extensionsUsed=["KHR_texture_transform"])
    texture = {"index": 0, "extensions": {"KHR_texture_transform": {}}}
    mesh = quad(b, {"name": "Belt", "pbrMetallicRoughness": {"baseColorTexture": texture}})
    b.add("nodes", {"name": "Belt", "mesh": mesh})
    return set_on_start(b, {f"/materials/0/{OFFSET}": (0.5, 0.0)})


def two_paints():
    b = Builder()
    meshes = [quad(b, {"name": name, "pbrMetallicRoughness": {}}) for name in ("A", "B")]
    b.root["meshes"][0]["primitives"] += b.root["meshes"].pop(meshes[1])["primitives"]
    b.add("nodes", {"name": "Sign", "mesh": 0})
    return set_on_start(b, {f"/materials/0/{COLOUR}": (1.0, 0.0, 0.0, 1.0)})


@needs_node
@pytest.mark.parametrize(
    ("make", "tool", "words"),
    [
        (clicked, optimisers.gltfpack, ['node "Door" has been removed', "-kn"]),
        (clicked, transform(join={}), ['node "Door"', "merged", "--join false"]),
        (hinged, transform(flatten={}), ['node "Door"', "--flatten false"]),
        (scrolled, gltfpack("-kn -km"), ['material "Belt"', "-vtf"]),
        (scrolled, transform(prune={}), ['material "Belt"', "--prune-solid-textures false"]),
        (two_paints, gltfpack("-kn"), ['material "A" has been merged', "-km"]),
        (
            lambda: watch(two_squares(), "/nodes/0/children.length", "int"),
            gltfpack(RECIPE),
            ["Door", "-noq"],
        ),
    ],
)
def test_what_cannot_be_put_back_is_refused_with_the_option_that_keeps_it(
    make, tool, words, tmp_path
):
    message = refusal(make(), tool, tmp_path)
    assert [each for each in words if each not in message] == []


def test_a_value_that_the_graph_uses_may_not_change(tmp_path):
    moved = edited(lambda root: root["nodes"][0].update(translation=[0, 0, 9]))
    b = watch(two_squares(), "/nodes/0/translation", "float3")
    assert '"Door" has another transform' in refusal(b, moved, tmp_path)
    lifted = edited(lambda root: root["nodes"].append({"children": [0], "scale": [2, 2, 2]}))
    b = watch(two_squares(), "/nodes/0/globalMatrix", "float4x4")
    assert '"Door", which has another value' in refusal(b, lifted, tmp_path)
    dyed = edited(lambda root: root["materials"][0].update(emissiveFactor=[1, 0, 0]))
    b = Builder()
    b.add("nodes", {"mesh": quad(b, {"name": "Lamp"})})
    b = watch(b, "/materials/0/emissiveFactor", "float3")
    assert '"Lamp", which has another value' in refusal(b, dyed, tmp_path)


def test_repeated_and_missing_names_are_told_apart_by_their_place(tmp_path):
    b = named("Twin", "Twin", None, None)
    for index, node in enumerate(b.root["nodes"]):
        node["translation"] = [3 * index, 0, 0]
        node["name"] or node.pop("name")
        on_click(b, index, b.assign(f"/nodes/{(index + 1) % 4}/scale", (index + 2.0,) * 3))
    reverse = edited(lambda root: root["nodes"].reverse())
    assert_same_behaviour(*attached(b.save(tmp_path / "made.glb"), reverse, tmp_path))


def test_a_node_that_only_the_target_has_is_beyond_computed_indices(tmp_path):
    b = two_squares()
    found = b.pointer("get", "/nodes/[i]/scale", "float3", i=b.get(b.variable("i", 2)))
    b.node("event/onStart").to(b.set(b.variable("valid", Typed("bool", True)), found["isValid"]))
    grown = edited(lambda root: root["nodes"].append({"name": "New"}))
    player = Player(load(attached(b.save(tmp_path / "made.glb"), grown, tmp_path)[1]))
    player.tick()
    assert player.variables[1] is False


@needs_corpus
def test_the_command_mends_a_stripped_file_or_says_why_not(tmp_path, capsys):
    folder = shutil.copytree(CORPUS.parent / "inputs" / "stripped", tmp_path / "stripped")
    source, target = str(PROJECT / "examples" / "all_lit.glb"), str(folder / "all_lit.glb")
    assert main(["attach", source, target, "-o", source]) == 2
    assert main(["attach", target, source, "-o", str(tmp_path / "out.glb")]) == 1
    assert "no behaviour graph" in capsys.readouterr().err
    assert main(["attach", source, target, "-o", target]) == 0
    assert main(["check", str(folder)]) == 0


@pytest.mark.parametrize(
    "damage",
    [
        {"nodes": [{"name": "Door", "mesh": 7}]},
        {"nodes": [{"name": "Door", "skin": "x"}]},
        {"meshes": [{"primitives": [{"material": 3}]}]},
        {"animations": [{"channels": 4}]},
        {"animations": [{"channels": [{"target": {"node": -1}}]}]},
        {"extensionsUsed": 3},
        {"accessors": None},
        {"materials": [{"pbrMetallicRoughness": 1}]},
    ],
)
def test_a_damaged_target_is_an_error(damage, tmp_path):
    (target := tmp_path / "target.gltf").write_text(json.dumps(clicked().json() | damage))
    with pytest.raises(FlowgraphError, match=r"target\.gltf: "):
        attach(clicked().save(tmp_path / "source.glb"), target, tmp_path / "out.gltf")


def dancing(folder):
    b = compressed.original(frames=400)
    times = {"startTime": 0.0, "endTime": 9.0, "speed": 1.0}
    on_click(b, 3, b.node("animation/start", animation="/animations/0", **times))
    return b.save(folder / "made.glb")


def test_only_the_channels_that_changed_are_copied(tmp_path):
    def swap(root):
        samplers = root["animations"][0]["samplers"]
        samplers[0]["output"] = samplers[3]["output"]
        del root["animations"][0]["channels"][-1]

    source, output = attached(dancing(tmp_path), edited(swap), tmp_path)
    assert_same_behaviour(source, output)
    restored = attach(source, tmp_path / "target.glb", output).restored
    assert restored == ['2 channels of animation "Dance"']


@needs_node
def test_copies_in_a_compressed_file_are_compressed(tmp_path):
    source, output = attached(dancing(tmp_path), gltfpack("-kn -cc -af 7"), tmp_path)
    assert_same_behaviour(source, output)
    paths = source, tmp_path / "target.glb", output
    own, before, after = (open_document(each).binary.length for each in paths)
    assert own / 10 < after - before < own / 2
    assert babylon.validator_errors([output]) == babylon.validator_errors([source])
    optimisers.gltfpack(output, decoded := tmp_path / "decoded.glb", *RECIPE.split(), "-noq")
    poses = []
    for scene in (load(source).scene, load(decoded).scene):
        scene.animations["/animations/0"].apply(7.7, slots := list(scene.initial))
        bone = [each.name for each in scene.nodes].index("Bone 2")
        poses.append(slots[scene.nodes[bone].translation])
    assert poses[1] == pytest.approx(poses[0], abs=0.01)


def test_the_command_names_the_flags_that_it_resets(tmp_path, capsys):
    def change(root):
        root["nodes"][0]["extensions"] = {"KHR_node_selectability": {"selectable": False}}
        del root["nodes"][1]["extensions"]

    b = named("Button", "Lid")
    b.root["nodes"][1]["extensions"] = {"KHR_node_visibility": {"visible": False}}
    on_click(b, 0, b.log("Hello"))
    source, target = b.save(tmp_path / "a.glb"), tmp_path / "b.glb"
    edited(change)(source, target)
    assert main(["attach", str(source), str(target), "-o", str(target)]) == 0
    assert 'node "Button" is selectable, node "Lid" is not visible.' in capsys.readouterr().out
    assert main(["attach", str(source), str(target), "-o", str(target)]) == 0
    assert "Flags" not in capsys.readouterr().out


@pytest.mark.parametrize("name", ["animations", "skins", "scenes"])
@pytest.mark.parametrize("given", [0.0, None])
def test_a_source_with_something_else_for_an_array_is_an_error(name, given, tmp_path):
    (source := tmp_path / "source.gltf").write_text(json.dumps(clicked().json() | {name: given}))
    with pytest.raises(FlowgraphError, match=r"source\.gltf: "):
        attach(source, clicked().save(tmp_path / "target.glb"), tmp_path / "out.glb")

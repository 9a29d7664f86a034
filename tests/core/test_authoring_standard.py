"""Any imported graph can be said with standard nodes, and then runs as it did."""

import json
from math import inf, nan
from random import Random

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder
from flowgraph_core.authoring.compiler import compile_behaviours
from flowgraph_core.authoring.definition import NodeShape
from flowgraph_core.authoring.library import definitions
from flowgraph_core.authoring.model import OBJECT, Target, Tree, TreeLink, TreeNode, Use
from flowgraph_core.authoring.scene_index import AnyScene
from flowgraph_core.authoring.standard import REFERENCE, header_from_json, node_from_json
from flowgraph_core.authoring.standard_settings import overload_key
from flowgraph_core.formats import gltf
from flowgraph_core.formats.gltf.document import checked, open_container
from flowgraph_core.graph import Link
from flowgraph_core.ops import REGISTRY
from support.behaviours import SmallScene, TreeWriter
from support.corpus import CORPUS, KHRONOS_TESTS, needs_corpus
from support.graphs import graph_of, logged, on_start

MODELS = sorted(CORPUS.glob("khronos/models/*/*.glb")) + sorted(CORPUS.glob("khronos/models/*.glb"))


class ImportedScene(AnyScene):
    """Every member of an imported scene is a target, whose name is its pointer."""

    def target(self, pointer):
        _, collection, index = pointer.rsplit("/", 2)
        return Target(OBJECT if collection == "nodes" else "material", int(index), pointer)

    def node(self, target, within):
        return target.id

    def member(self, target, within):
        return target.name


def compiled_from(source, graph):
    scene, nodes, links = ImportedScene(), [], []
    header = header_from_json(source, graph, scene.target)
    made = [node_from_json(source, graph, i, header, scene.target) for i in range(len(graph.nodes))]
    for index, (node, own) in enumerate(zip(graph.nodes, made, strict=True)):
        name = str(index)
        nodes.append(TreeNode(name, own.kind, own.settings, own.inputs, origin=index))
        links += [TreeLink(name, key, str(to), socket) for key, (to, socket) in node.flows.items()]
        for id_, each in node.inputs.items():
            if isinstance(each, Link):
                key = made[each.node].output_keys[each.socket]
                links.append(TreeLink(str(each.node), key, name, own.input_keys[id_]))
        for key, target in own.references.items():
            nodes.append(TreeNode(f"{name} {key}", REFERENCE, {"target": target}))
            links.append(TreeLink(f"{name} {key}", "value", name, key))
    Random(0).shuffle(nodes)
    tree = Tree(1, "Graph", nodes, links, (), (), header.variables, header.events, header.extras)
    compiled = compile_behaviours([Use(tree)], scene)
    assert not compiled.diagnostics
    return compiled


def history(asset, frames):
    trace = []
    player = fg.Player(asset, trace=trace.append)
    for frame in range(frames):
        player.tick(0.1)
        if asset.scene.nodes:
            player.select(frame % len(asset.scene.nodes))
    return trace, repr(([*player.variables], logged(player)))


def assert_same_as_trees(document, frames=5):
    """Compare runs of a document and of its trees, and return the JSON that those compile to."""
    asset = gltf.read(document)
    compiled = compiled_from(graph_of(document.json), asset.graph())
    before = history(asset, frames)
    added = {index for index, node in enumerate(asset.graph().nodes) if node.origin != index}
    asset.graphs = [compiled.graph]
    trace, end = history(asset, frames)
    assert ([each for each in trace if each.node not in added], end) == before
    written = json.loads(json.dumps(compiled.to_json(asset.scene), allow_nan=False))
    document.json["extensions"]["KHR_interactivity"]["graphs"] = [written]
    assert not gltf.read(document, strict=True).errors
    return written


@needs_corpus
@pytest.mark.parametrize("path", [*KHRONOS_TESTS, *MODELS], ids=lambda path: path.stem)
def test_the_corpus_runs_the_same(path):
    assert_same_as_trees(checked(open_container(path)))


def test_odd_names_numbers_and_extras_are_kept():
    b = Builder(nodes=[{}])
    values = [0.1, (1.0, 2.0, 3.0), 7, True]
    variables = [
        b.variable(name, v) for name, v in zip(["a", "a", "", "x, y: z"], values, strict=True)
    ]
    events = [b.event(None, out=1.0), b.event(None), b.event("Event 0", **{"in": 2})]
    both = b.node(
        "variable/set", {"variables": variables[::-1]}, **{str(i): v for i, v in enumerate(values)}
    )
    odd = b.node("flow/sequence").to(
        **{"[a, b": b.log("{{{in}}}", **{"in": inf}), " ": b.log("{x}", x=nan)}
    )
    on_start(b, both, b.node("event/send", {"event": events[0]}, out=0.3), odd)
    received = b.node("event/receive", {"event": events[0]})
    received.to(b.log("{x}", x=received["out"]))
    b.node("event/onSelect", {"nodeIndex": -1}).to(b.log("never"))
    root = b.json()
    graph = graph_of(root)
    del graph["variables"][2]["name"]
    for each in (graph, graph["variables"][1], graph["events"][0], graph["nodes"][0]):
        each["extras"] = {"note": "kept"}
    written = assert_same_as_trees(gltf.parse_document(json.dumps(root).encode()))
    assert json.dumps(written).count("kept") == 4
    assert [each.get("name") for each in written["variables"]] == ["a", "a", None, "x, y: z"]
    assert [each.get("id") for each in written["events"]] == [None, None, "Event 0"]


def test_an_unknown_operation_and_a_custom_type_are_written_as_they_came():
    sound = {"signature": "custom", "extensions": {"EXT_audio": {"type": "sound"}}}
    graph = {
        "types": [{"signature": "float"}, sound],
        "variables": [{"type": 1}],
        "declarations": [
            {"op": "event/onStart"},
            {"op": "variable/get"},
            {
                "op": "audio/play",
                "extension": "EXT_audio",
                "inputValueSockets": {"sound": {"type": 1}},
            },
        ],
        "nodes": [
            {"declaration": 0, "flows": {"out": {"node": 2, "socket": "play"}}},
            {"declaration": 1, "configuration": {"variable": {"value": [0]}}},
            {
                "declaration": 2,
                "configuration": {"loud": {"value": [True]}},
                "values": {"sound": {"node": 1}},
            },
        ],
    }
    root = {"asset": {"version": "2.0"}, "extensions": {"KHR_interactivity": {"graphs": [graph]}}}
    written = assert_same_as_trees(gltf.parse_document(json.dumps(root).encode()))
    assert written["nodes"] == graph["nodes"]
    assert written["types"] == [sound]
    assert written["declarations"][2]["inputValueSockets"] == {"sound": {"type": 0}}


def test_the_first_input_tells_the_overloads_apart():
    for op in REGISTRY.values():
        if op.name in definitions() and len(op.overloads) > 1:
            assert len(set(map(overload_key, op.overloads))) == len(op.overloads)


def test_a_custom_operation_is_a_node_while_it_is_registered():
    @fg.data_operation("test/twice", {"amount": "float"}, {"value": "float"})
    def twice(amount):
        return 2 * amount

    try:
        assert definitions()["test/twice"].sockets(NodeShape({})).inputs[0].label == "Amount"
        t = TreeWriter()
        t.log("", t.add("onStart"), [t.add("test/twice", amount=2), "value"])
        assert logged(SmallScene().play(t.use(), exported=True)) == ["4"]
    finally:
        fg.unregister_operations("test")
    assert "test/twice" not in definitions()


def test_a_pointer_is_a_path_from_its_target_or_else_whole():
    scene, t = SmallScene(), TreeWriter()
    a, b, _ = (scene.object(name) for name in "ABC")
    last = t.add("pointer/set", {"pointer": "scale"}, after=t.add("onStart"), value=(1, 1, 2))
    last = t.add("pointer/set", {"target": b}, after=last, value=(0, 0, 3))
    t.add("pointer/set", {"pointer": "/nodes/[n]/scale"}, after=last, n=2, value=(1, 1, 4))
    player = scene.play(t.use(a), exported=True)
    pointers = ("/nodes/0/scale", "/nodes/1/translation", "/nodes/2/scale")
    assert [player.get(each)[2] for each in pointers] == [2, 3, 4]


def test_what_babylon_gets_wrong_is_computed_in_another_way():
    scene, t = SmallScene(), TreeWriter()
    chosen = t.add("math/switch", selection=[t.add("getVariable"), "value"], default=5, **{"0": 0})
    varying = t.add("math/combine2x2", a=[chosen, "value"], b=2, c=3, d=4)
    product = t.add("math/mul", {"type": "float2x2"}, a=[varying, "value"], b=(2, 2, 2, 2))
    settings = {"message": "{m}", "types": "m: float2x2"}
    t.add("debug/log", settings, after=t.add("onStart"), m=[product, "value"])
    player = scene.play(t.use(), exported=True)
    assert logged(player) == ["(0, 4, 6, 8)"]
    assert {each.sockets.inputs["a"] for each in player.graph.using("math/mul", "math/switch")} == {
        "float"
    }

"""An imported graph that becomes trees does the same when they are compiled."""

import json
from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import combinations, pairwise
from random import Random

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder
from flowgraph_core.authoring.compiler import check_tree, compile_behaviours
from flowgraph_core.authoring.from_graph import (
    read_draft,
    read_imported,
    splitting,
    tree_from_graph,
)
from flowgraph_core.authoring.model import OBJECT, Target, Use
from flowgraph_core.authoring.scene_index import AnyScene
from flowgraph_core.debug.source_map import walk
from flowgraph_core.formats import gltf, read
from flowgraph_core.scenario import read_scenario
from flowgraph_core.view.names import Names
from flowgraph_core.view.placement import WIDTH
from support import corpus
from support.corpus import CORPUS, KHRONOS_TESTS, MODELS, TRACES, needs_corpus
from support.graphs import graph_of, load, logged, on_start, tick
from support.random_graphs import random_asset, random_input


class NumberedScene(AnyScene):
    """A scene in which an object's id is the index of its node."""

    @staticmethod
    def target_of(pointer):
        kind, _, index = pointer.rpartition("/")
        return Target(OBJECT, int(index), f"Object {index}") if kind == "/nodes" else None

    def node(self, target, within):
        return target.id


def converted(document, **options):
    asset = read(document)
    source = read_imported(document.json, asset, asset.default_graph)
    return asset, tree_of(source, asset, **options)


def tree_of(source, asset, target_of=NumberedScene.target_of, pages=()):
    return tree_from_graph(source, "Graph", Names(source.graph, asset.scene), target_of, pages)


def document_of(root):
    return gltf.parse_document(json.dumps(root).encode())


def compiled_asset(asset, tree):
    """Return the asset with the tree for its graph, and the index that each node had before."""
    compiled = compile_behaviours([Use(tree)], NumberedScene())
    assert compiled.diagnostics == []
    origins = {names: node.origin for names, node in walk(tree)}
    own = replace(asset, graphs=[compiled.graph], default_graph=0)
    return own, [origins.get(path.names) for path in compiled.paths]


def assert_same(asset, tree, play):
    """`play` drives a player. The traces, the logs, the variables and the scene have to agree."""
    other, origins = compiled_asset(asset, tree)
    nodes, results = asset.graph().nodes, []
    for each, index_of in ((asset, range(len(nodes))), (other, origins)):
        trace = []
        player = play(each, trace.append)
        steps = ((a.frame, a.step, index_of[a.node], a.socket) for a in trace)
        values = player.state.slots[: len(player.scene.pointers)], tuple(player.variables)
        own = [step for step in steps if nodes[step[2]].origin == step[2]]
        results.append((own, repr(values), logged(player), bool(player.stopped)))
    assert results[0] == results[1]
    return results[0][0]


def frames(count):
    def play(asset, trace):
        player = fg.Player(asset, trace=trace)
        player.start()
        return tick(player, count)

    return play


def assert_well_formed(tree):
    trees = [tree, *(node.group for _, node in walk(tree) if node.group)]
    assert len({each.id for each in trees}) == len(trees)
    for each in trees:
        assert sum(node.origin >= 0 for node in each.nodes) <= splitting.LARGEST
        for a, b in combinations(each.nodes, 2):
            assert abs(a.position[0] - b.position[0]) >= WIDTH or a.position[1] != b.position[1]
    sorter = TopologicalSorter()
    for link in tree.links:
        sorter.add(link.to_node, link.from_node)
    sorter.prepare()
    return trees


@needs_corpus
@pytest.mark.parametrize(("trace", "model"), TRACES, ids=[model for _, model in TRACES])
def test_a_recorded_run_is_the_same(trace, model):
    def play(asset, tracer):
        journal = read_scenario(corpus.scenario_of(trace)).journal(fg.Player(asset).inputs)
        player = fg.Player(asset, journal=journal, trace=tracer)
        player.replay(trace["checkpoints"][-1]["frame"])
        return player

    assert assert_same(*converted(gltf.open_document(CORPUS / model)), play)


@needs_corpus
@pytest.mark.parametrize("path", sorted(MODELS.glob("*.glb")), ids=lambda path: path.stem)
def test_a_showcase_model_is_the_same_when_all_is_clicked(path):
    def play(asset, trace):
        player = frames(2)(asset, trace)
        for node in range(min(len(asset.scene.names["/nodes"]), 70)):
            player.hover(node)
            player.select(node, (0, 0, 0), (0, 0, 5))
        return tick(player, 5)

    asset, tree = converted(gltf.open_document(path))
    assert_well_formed(tree)
    assert assert_same(asset, tree, play)


@needs_corpus
def test_each_conformance_asset_is_the_same():
    for path in KHRONOS_TESTS:
        asset, tree = converted(gltf.open_document(path))
        assert assert_same(asset, tree, frames(round(corpus.duration(path) * 60))), path


@pytest.mark.parametrize("seed", range(30))
def test_a_random_graph_is_the_same_in_small_nested_groups(seed, monkeypatch):
    for name, size in (("UNSPLIT", 4), ("USUAL", 3), ("LARGEST", 8)):
        monkeypatch.setattr(splitting, name, size)
    documents = []
    monkeypatch.setattr(gltf, "read", lambda document, *_: documents.append(document))
    random_asset(Random(seed))

    def play(asset, trace):
        player, random = frames(1)(asset, trace), Random(seed)
        for _ in range(12):
            random_input(random, player)
            tick(player, 2)
        return player

    asset, tree = converted(documents[0])
    assert any(node.group for node in tree.nodes)
    assert_same(asset, tree, play)


@needs_corpus
def test_flocking_has_groups_of_a_usual_size_with_words_for_labels_whatever_is_targeted():
    document = gltf.open_document(MODELS / "Flocking.glb")
    asset = read(document)
    source = read_imported(document.json, asset, 0)
    tree, bare = tree_of(source, asset), tree_of(source, asset, lambda _: None)
    _, *groups = assert_well_formed(tree)
    assert all(20 <= len(each.nodes) <= 110 for each in groups)
    assert groups[0].name.startswith("On ") and len({each.name for each in groups}) == len(groups)
    own = [[(names, n.origin) for names, n in walk(each) if n.origin >= 0] for each in (tree, bare)]
    assert own[0] == own[1]
    randoms = [node.origin for _, node in walk(tree) if node.kind == "math/random"]
    assert len(randoms) == len(set(randoms)) == 150


def test_a_chain_of_flows_has_level_links():
    b = Builder()
    on_start(b, *(b.log("{x}", x=b.math("sin", b.math("random"))) for _ in range(5)))
    _, tree = converted(document_of(b.json()))
    flows = sorted(node.position for node in tree.nodes if not node.kind.startswith("math/"))
    steps = {(b[0] > a[0], b[1] - a[1]) for a, b in pairwise(flows)}
    assert len(flows) == 6 and steps == {(True, 0)}


def test_a_mendable_graph_keeps_its_links_and_shows_its_fault():
    b = Builder()
    total = b.math("combine2x2", b.math("Pi"), 1.0, 0.0, 0.0)
    on_start(b, b.node("flow/branch", condition=total))
    root = b.json()
    assert load(root).graphs == [None]
    _, tree = converted(document_of(root))
    assert len(tree.links) == 3
    (name,) = check_tree(tree)
    assert next(node.kind for node in tree.nodes if node.name == name) == "flow/branch"


def test_a_graph_that_is_too_damaged_is_refused():
    b = Builder()
    on_start(b, b.log("a"))
    root = b.json()
    graph_of(root)["nodes"][0]["declaration"] = 99
    with pytest.raises(fg.FlowgraphError):
        converted(document_of(root))


def test_a_draft_with_gaps_in_any_order_keeps_its_places():
    b = Builder()
    b.variable("gone", 0)
    on_start(b, b.log("{x}", x=b.math("add", b.get(b.variable("n", 2.0)), 1.0)))
    asset, header = load(b), graph_of(b.json())
    last = len(header["nodes"])
    nodes = [*reversed(header.pop("nodes"))]
    for node in nodes:
        for link in (*node.get("values", {}).values(), *node.get("flows", {}).values()):
            link.update({"node": last - link["node"]} if "node" in link else {})
    nodes[0]["flowgraphSpare"] = {}
    header["variables"][0]["flowgraphDeleted"] = True
    pages = [{"1": (40.0, 700.0), "3": (-300.0, 20.0)}]
    tree = tree_of(read_draft(header, [None, *nodes], asset.scene), asset, pages=pages)
    places = {node.name: node.position for node in tree.nodes}
    assert (len(places), places["1"], places["3"]) == (4, (40, -700), (-300, -20))
    assert [each.name for each in tree.variables] == ["n"]
    assert not any(node.settings.get("extras") for node in tree.nodes)
    assert logged(frames(0)(compiled_asset(asset, tree)[0], None)) == ["3"]

"""Graphs are joined to the JSON of an exported file, and do there what they did on their own."""

import json
from copy import deepcopy

import flowgraph_core as fg
import pytest
from flowgraph_core.formats.gltf.document import EXTENSION, parse_document
from flowgraph_core.formats.gltf.exporting.joining import ExportedFile, join
from flowgraph_core.formats.gltf.exporting.matches import GraphScene, NodeMatch
from flowgraph_core.formats.gltf.reader import read
from flowgraph_core.formats.gltf.references import CAMERAS, LIGHTS, MATERIALS


def exported(*nodes):
    return fg.Builder(nodes=list(nodes)).json()


def moving(nodes, index, to):
    """Return a builder whose graph moves one of its nodes at the start."""
    b = fg.Builder(nodes=nodes)
    b.node("event/onStart").to(b.assign(f"/nodes/{index}/translation", to))
    return b


def graph_scene(b, matches, **more):
    source, asset = b.json(), b.asset()
    graphs, values = source["extensions"][EXTENSION]["graphs"], list(asset.scene.initial)
    members = dict.fromkeys((MATERIALS, CAMERAS, LIGHTS), ())
    return GraphScene(
        "Asset", source, asset, graphs, values, nodes=matches, members=members, **more
    )


def imported(b, nodes, **more):
    matches = [NodeMatch(each, is_fixed=True, is_imported=True) for each in nodes]
    return graph_scene(b, matches, imported={"/nodes": len(nodes)}, **more)


def joined(root, *scenes):
    """Return a player of the file, which has started."""
    assert join(ExportedFile(root, 0), list(scenes)) == []
    asset = read(parse_document(json.dumps(root).encode()), strict=True)
    assert asset.diagnostics == []
    player = fg.Player(asset)
    player.start()
    return player


def names(root):
    return [each["name"] for each in root["nodes"]]


def place(player, name):
    return player.get(f"/nodes/{player.inputs.node_index(name)}/globalMatrix")[12:15]


def test_a_graph_is_renumbered_for_the_file_and_its_source_is_not_changed():
    root = exported({"name": "Wall"}, {"name": "Door"})
    scene = graph_scene(moving([{}], 0, (1.0, 2.0, 3.0)), [NodeMatch(1, is_fixed=True)])
    before = deepcopy(scene.graphs)
    player = joined(root, scene)
    assert (place(player, "Wall"), place(player, "Door")) == ((0, 0, 0), (1, 2, 3))
    assert root["extensionsUsed"] == [EXTENSION] and scene.graphs == before


def test_imported_nodes_get_their_indices_back_and_a_deleted_one_keeps_its_place():
    b = moving([{"name": "Door"}, {"name": "Gone"}, {"name": "Lamp"}], 2, (0.0, 1.0, 0.0))
    root = exported({"name": "Added"}, {"name": "Lamp.001"}, {"name": "Door"})
    player = joined(root, imported(b, [2, None, 1]))
    assert names(root) == ["Door", "Gone", "Lamp", "Added"]
    assert place(player, "Lamp") == (0, 1, 0)


@pytest.mark.parametrize(("height", "expected"), [(0, ["Door"]), (5, ["Door", "Root"])])
def test_an_assets_root_is_left_out_unless_it_is_moved(height, expected):
    root = exported({"name": "Root", "children": [1], "translation": [0, height, 0]}, {})
    scene = imported(moving([{"name": "Door"}], 0, (1.0, 0.0, 0.0)), [1], wrappers=[0])
    assert place(joined(root, scene), "Door") == (1, height, 0)
    assert names(root) == expected


def test_a_root_is_left_out_though_another_graph_has_it_above_a_node_of_its_own():
    root = exported({"name": "Root", "children": [1, 2]}, {"name": "Door"}, {"name": "Lamp"})
    asset = imported(moving([{}], 0, (1.0, 0.0, 0.0)), [1], wrappers=[0])
    b = fg.Builder(nodes=[{"children": [1]}, {}])
    b.node("event/onSelect", {"nodeIndex": 1}).to(b.set(b.variable("is_on", False), True))
    player = joined(root, asset, graph_scene(b, [NodeMatch(0), NodeMatch(2)]))
    player.select("Lamp")
    player.tick()
    assert names(root) == ["Door", "Lamp"] and list(player.variables) == [True]


def test_two_imports_of_one_asset_each_move_their_own_node():
    root = exported({"name": "Second"}, {"name": "First"})
    first, second = (moving([{}], 0, (x, 0.0, 0.0)) for x in (1.0, 2.0))
    player = joined(root, imported(first, [1]), imported(second, [0]))
    assert names(root) == ["First", "Second"]
    assert (place(player, "First"), place(player, "Second")) == ((1, 0, 0), (2, 0, 0))


def test_a_property_that_the_file_lacks_is_an_error():
    b = fg.Builder(nodes=[{"mesh": 0}])
    b.add("meshes", {"primitives": [{"attributes": {}, "targets": [{}]}]})
    b.node("event/onStart").to(b.assign("/nodes/0/weights/0", 1.0))
    with pytest.raises(fg.FlowgraphError, match=r"lacks .*/nodes/0/weights/0"):
        join(ExportedFile(exported({}), 0), [graph_scene(b, [NodeMatch(0)])])

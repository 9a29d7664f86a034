"""All the graphs of an imported file, playing together."""

import json

import bpy
import flowgraph_core as fg
import pytest
from support import debugging, inside
from support.authoring import add, behaviour, export, link, ops, pointer, reopen, socket
from support.debugging import break_at, look, shown, status
from support.inside import bring_in, module, step, stored
from support.scenes import named
from support.several_graphs import ping_pong


@pytest.fixture(autouse=True)
def asset(tmp_path):
    (path := tmp_path / "a.gltf").write_text(json.dumps(ping_pong(named("Ball"))))
    bring_in(path)
    yield
    debugging.reset_settings()


def ball():
    return bpy.data.objects["Ball"].location.x


def edit_the_ping(by):
    ops.open_editor()
    send = next(each for each in look().nodes if each.definition.id == "event/send")
    socket(send.inputs, "by").number = by
    look()
    return socket(send.inputs, "by")


def test_play_the_timeline_and_the_export_agree(tmp_path):
    step(4)
    assert ball() == 0 and len(export(tmp_path).asset.graphs) == 2
    ops.stop()
    stored().all_graphs = True
    reopen(tmp_path / "all.blend")
    step(4)
    assert ball() == 2 and stored().player.variables["n"] == 1
    take = module("playback.current_session").state.session.assets[0].as_take()
    ops.stop()
    assert ball() == 0 and json.loads(take)["graph"] == "all"
    player = export(tmp_path, 2)
    assert player.get(pointer(player, "Ball", "translation")) == (2, 0, 0)
    assert len(player.asset.graphs) == 1 and list(player.variables) == [1, 5]
    scene = inside.follow(5)
    assert ball() == 2
    scene.frame_set(0)
    assert ball() == 0
    stored().all_graphs = False
    scene.frame_set(5)
    assert ball() == 0
    inside.load_take(json.loads(take))
    assert ball() == 2


def test_an_edited_graph_joins_in_also_beside_behaviours(tmp_path):
    field = edit_the_ping(3)
    tree = behaviour(bpy.context.scene)
    link(add(tree, "artist/onStart"), 0, add(tree, "artist/log"), 0)
    stored().all_graphs = True
    step(4)
    assert ball() == 3
    field.number = 4
    step(2)
    assert ball() == 3 and stored().player.variables["n@Graph 1"] == 5
    ops.stop()
    player = export(tmp_path, 2)
    assert player.get(pointer(player, "Ball", "translation")) == (4, 0, 0)
    source = module("compiling.program_sources").ProgramSource(stored().id_data)
    options = module("checking").Options(effort=0.02)
    result = module("checking").check_source(source, bpy.context.scene, options)
    assert [(e["graph"], e["never_ran"]) for e in result["exercised"]] == [("all", [])]


def test_the_debugger_stops_in_any_of_them():
    stored().all_graphs = True
    debugging.attach()
    graph = shown().viewer.graph
    index = next(i for i, node in enumerate(graph.nodes) if node.op == "pointer/set")
    ops.show_node(node=index)
    break_at(look().nodes[str(index)])
    step(2)
    debugger = stored().player
    assert isinstance(debugger, fg.Debugger) and debugger.pause.node == index and ball() == 0
    assert status(look().nodes[str(index)]) == "PAUSED" and len(debugging.listed()) >= 3
    assert "Ball" in shown().caption(index)
    ops.step_into()
    assert ball() == 2
    ops.step_back()
    assert ball() == 0
    ops.stop()
    stored().all_graphs = False
    assert look().bl_idname == "FlowgraphBehaviourTree"

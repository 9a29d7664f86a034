"""Building and changing graphs in the editor."""

import json
from contextlib import suppress
from itertools import pairwise
from random import Random

import bpy
import pytest
from flowgraph_core import Builder
from support import planted
from support.authoring import (
    activate,
    add,
    cube,
    desk,
    export,
    key,
    link,
    look,
    ops,
    pointer,
    trees,
)
from support.corpus import MODELS, needs_corpus
from support.inside import bring_in, follow, load_take, module, step, stored

lists = module("editor.lists").lists


def faults():
    return [each.message for each in stored().diagnostics() if each.severity == "error"]


def test_a_graph_from_nothing_plays_and_exports(tmp_path):
    box = cube("Box", location=(1, 2, 3))
    ops.new_graph()
    click, move = add("event/onSelect"), add("pointer/set")
    click.object = move.object = box
    look()
    assert move.inputs["value"].triple[:] == (1, 3, -2)
    move.inputs["value"].triple = (0.1, 5, 0)
    link(click, "out", move, "in")
    step()
    stored().player.select("Box")
    step()
    assert box.location[:] == pytest.approx((0.1, 0, 5))
    box.name = "Renamed"
    cube("A new one")
    player = export(tmp_path)
    assert player.get(pointer(player, "Renamed", "translation")) == (1, 3, -2)
    player.select("Renamed")
    assert player.get(pointer(player, "Renamed", "translation")) == (0.1, 5, 0)


def test_every_operation_can_be_added_and_exported(tmp_path):
    ops.new_graph()
    offered = module("editor.authoring").offered()
    assert len(offered) == 138
    for op in offered:
        assert add(op.name).op == op.name
        if len(look()) > 30:
            export(tmp_path)
            trees.the_tree().nodes.clear()
    assert faults() == [] and export(tmp_path)


def test_overloads_follow_links_and_a_wrong_type_is_said_on_its_node():
    ops.new_graph()
    vector, total, length, branch = map(
        add, ["math/combine3", "math/add", "math/abs", "flow/branch"]
    )
    total.inputs["b"].number = 2
    link(total, "value", length, "a")
    link(vector, "value", total, "a")
    assert (total.inputs["b"].triple[:], length.outputs[0].carries) == ((2, 2, 2), "float3")
    assert length.inputs["a"].is_linked and faults() == []
    link(length, "value", branch, "condition")
    assert (
        desk.opened.current.draft.fault(branch.index)
        == 'The input "condition" takes bool, not float3.'
    )
    with pytest.raises(RuntimeError, match=f"At node {branch.index} "):
        ops.play()
    trees.the_tree().links.remove(branch.inputs["condition"].links[0])
    assert look() and faults() == []


def test_a_constant_comes_back_when_its_link_goes_and_muting_is_refused():
    ops.new_graph()
    source, total = add("math/Pi"), add("math/add")
    total.inputs["b"].number = 0.5
    link(source, "value", total, "b")
    trees.the_tree().nodes.remove(source)
    total.mute = True
    assert (look()[1].inputs["b"].number, total.mute) == (0.5, False)


def test_an_action_follows_its_object_to_a_replacement(tmp_path):
    key(cube("Door"), "location", {1: (0, 0, 0), 7: (0, 0, 2)})
    ops.add_behaviour(kind="PLAY")
    bpy.ops.object.delete()
    cube("Gate")
    ops.edit_bindings(rows=[{"name": "", "pointer": "/nodes/0", "block": "Gate", "bone": ""}])
    player = export(tmp_path)
    player.select("Gate")
    player.replay(30)
    assert player.get("/nodes/0/translation") == (0, 2, 0)


def test_a_cycle_is_marked_until_it_is_broken():
    ops.new_graph()
    a, b = add("math/sin"), add("math/cos")
    link(a, "value", b, "a")
    link(b, "value", a, "a")
    assert {desk.opened.current.draft.fault(i) for i in (0, 1)} == {
        "The links of nodes 0, 1 form a cycle."
    }
    trees.the_tree().nodes.remove(b)
    assert list(look()) == [0] and faults() == []


def test_a_flow_does_not_link_to_a_value_and_a_sequence_grows():
    ops.new_graph()
    sequence, first, second = map(add, ["flow/sequence", "debug/log", "debug/log"])
    link(sequence, 0, first, "value")
    assert (
        not trees.the_tree().links
        and "flow" in module("editor.targets").state.refusals[first.index]
    )
    link(sequence, 0, first, "in")
    link(sequence, 1, second, "in")
    assert [each.key for each in sequence.outputs] == ["001", "002", "003"]
    assert [each.node for each in desk.opened.current.graph.nodes[0].flows.values()] == [1, 2]


def test_links_through_reroutes_count():
    ops.new_graph()
    a, b, bend = add("math/Pi"), add("math/cos"), trees.the_tree().nodes.new("NodeReroute")
    link(a, 0, bend, 0)
    link(bend, 0, b, 0)
    assert desk.opened.current.graph.nodes[b.index].inputs["a"] == (a.index, "value")


def test_variables_and_events_are_declared_renamed_and_removed(tmp_path):
    ops.new_graph()
    for type_ in ("float", "int"):
        ops.add_variable(type=type_)
    ops.add_event()
    ops.add_event_value()
    receive, assign = add("event/receive"), add("variable/set")
    ops.choose_member(node=assign.index, member=1)
    link(receive, "out", assign, "in")
    link(receive, "value", assign, "1")
    assert len(faults()) == 1
    rows = lists()
    rows.variables[1].label, rows.variables[1].text, rows.events[0].label = "score", "7", "scored"
    rows.arguments[0].type = "int"
    rows.arguments[0].label = "points"
    rows.variable = 1
    assert ops.remove_variable() == {"CANCELLED"}
    rows.variable = 0
    assert ops.remove_variable() == {"FINISHED"} and [r.name for r in rows.variables] == ["score"]
    player = export(tmp_path)
    assert list(player.variables) == [7]
    player.send("scored", {"points": 3})
    assert player.variables["score"] == 3


def test_the_graph_and_its_places_survive_saving(tmp_path):
    ops.new_graph()
    start, log = add("event/onStart"), add("debug/log")
    link(start, "out", log, "in")
    log.setting_message, log.location = "hello", (400, 120)
    look()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert look()[1].location[:] == (400, 120) and look()[1].inputs["in"].is_linked
    assert [str(each) for each in export(tmp_path).outbox.drain()] == ["hello"]


def test_undo_and_redo_take_the_graph_along():
    def done():
        bpy.ops.ed.undo_push()
        look()
        return json.dumps(desk.opened.current.draft.nodes), len(trees.the_tree().links)

    ops.new_graph()
    look()
    states = [done()]
    for change in (
        lambda: add("math/Pi"),
        lambda: add("math/add"),
        lambda: link(look()[0], "value", look()[1], "a"),
        lambda: setattr(look()[1].inputs["b"], "number", 4),
        lambda: trees.the_tree().nodes.remove(look()[0]),
    ):
        change()
        states.append(done())
    assert len(set(states)) == 6
    for move, expected in [
        *((bpy.ops.ed.undo, s) for s in states[-2::-1]),
        *((bpy.ops.ed.redo, s) for s in states[1:]),
    ]:
        move()
        look()
        assert (
            json.dumps(desk.opened.current.draft.nodes),
            len(trees.the_tree().links),
        ) == expected


def test_pickers_for_a_bone_a_material_and_a_light(tmp_path):
    bpy.ops.object.armature_add(location=(0, 1, 0))
    rig, paint = bpy.context.object, bpy.data.materials.new("Paint")
    paint.use_nodes = True
    cube("Box").data.materials.append(paint)
    bpy.ops.object.light_add(type="POINT")
    lamp = bpy.context.object.data
    ops.new_graph()
    chain = [add("event/onStart"), *(add("pointer/set") for _ in range(3))]
    chain[1].object, chain[2].material, chain[3].light = rig, paint, lamp
    chain[1].bone = "Bone"
    for first, then in pairwise(chain):
        link(first, "out", then, "in")
    chain[1].inputs["value"].triple = (0, 2, 0)
    chain[2].inputs["value"].rgba = (1, 0, 0, 1)
    chain[3].inputs["value"].rgb = (0, 1, 0)
    step()
    bpy.context.view_layer.update()
    assert rig.pose.bones["Bone"].head[:] == pytest.approx((0, 0, 2), abs=1e-6)
    assert (paint.diffuse_color[:], lamp.color[:]) == ((1, 0, 0, 1), (0, 1, 0))
    player = export(tmp_path)
    assert player.get(pointer(player, "Bone", "globalMatrix"))[12:15] == pytest.approx((0, 2, -1))
    assert player.get("/materials/0/pbrMetallicRoughness/baseColorFactor") == (1, 0, 0, 1)
    assert player.get("/extensions/KHR_lights_punctual/lights/0/color") == (0, 1, 0)


def test_starters(tmp_path):
    door, lamp, switch = cube("Door"), cube("Lamp"), cube("Switch")
    key(door, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, 1.5)})
    bpy.context.scene.frame_set(25)
    for kind, *objects in (
        ("SWING", door),
        ("GLOW", lamp),
        ("TOGGLE", switch, lamp),
        ("COLOUR", switch),
    ):
        activate(*objects)
        assert ops.add_behaviour(kind=kind) == {"FINISHED"}
    assert len(look()) == len(desk.opened.current.graph.nodes)
    step()
    assert door.rotation_euler.z == 0
    players = [stored().player, export(tmp_path)]
    for player in players:
        assert player.get(pointer(player, "Door", "rotation")) == (0, 0, 0, 1)
        turn, seen = pointer(player, "Door", "rotation"), []
        for _ in range(2):
            player.select("Door")
            for _ in range(61):
                player.tick()
            seen.append(player.get(turn)[1])
        assert seen == pytest.approx([0.68164, 0], abs=1e-5)
        player.hover("Lamp")
        assert player.get("/materials/0/emissiveFactor") == (1, 0.6, 0.1)
        player.hover("Switch")
        assert player.get("/materials/0/emissiveFactor") == (0, 0, 0)
        assert player.get("/materials/1/pbrMetallicRoughness/baseColorFactor") == (1, 0.6, 0.1, 1)
        player.select("Switch")
        assert (
            player.get(pointer(player, "Lamp", "extensions/KHR_node_visibility/visible")) is False
        )
    assert len(players[1].asset.scene.animations) == 1


def test_an_authored_graph_is_checked_and_follows_the_timeline():
    door = cube("Door")
    action = key(door, "location", {1: (0, 0, 0), 7: (0, 0, 2)})
    ops.add_behaviour(kind="PLAY")
    track = door.animation_data.nla_tracks.new()
    track.strips.new("Rise", 1, action)
    track.mute, door.animation_data.action, door.location.z = True, None, 0
    options = module("checking").Options()
    found = module("checking").check_asset(stored().id_data, bpy.context.scene, options)
    assert found["diagnostics"] == [] and found["exercised"]
    load_take({"inputs": [{"time": 0.1, "select": "Door"}]})
    follow(40)
    assert door.location.z == 2


def test_flags_on_objects(tmp_path):
    parent = cube("Parent")
    child = cube("Child", parent)
    parent.flowgraph_visible = child.flowgraph_selectable = False
    assert (child.hide_render, child.flowgraph_visible, parent.flowgraph_hoverable) == (
        True,
        True,
        True,
    )
    player = export(tmp_path)
    flags = [
        player.get(pointer(player, name, f"extensions/KHR_node_{flag}"))
        for name in ("Parent", "Child")
        for flag in ("visibility/visible", "selectability/selectable")
    ]
    assert flags == [False, True, True, False]
    parent.flowgraph_visible = True
    assert not child.hide_render


@pytest.mark.parametrize("is_bare", [False, True])
def test_attaching_binds_by_name_and_the_table_corrects_it(tmp_path, is_bare):
    b = Builder(nodes=[{"name": "Button"}, {"name": "Gate"}])
    raise_ = b.pointer("set", "/nodes/1/translation", "float3", value=(0.0, 9.0, 0.0))
    b.node("event/onSelect", {"nodeIndex": 0}).to(raise_)
    root = b.json()
    (tmp_path / "a.json").write_text(
        json.dumps(root["extensions"]["KHR_interactivity"]["graphs"][0] if is_bare else root)
    )
    cube("Button", cube("Wall"))
    cube("Portcullis")
    ops.attach_graph(filepath=str(tmp_path / "a.json"))

    def shown():
        return [each.location for each in module("ui.panels").diagnostics_of(stored().id_data)]

    assert shown().count("/nodes/1") == 1
    step()
    assert shown().count("/nodes/1") == 1
    assert "/nodes/1" in [
        each.location
        for each in module("playback.current_session").state.last.diagnostics(
            stored().id_data.session_uid
        )
    ]
    with pytest.raises(RuntimeError, match="is bound to nothing"):
        export(tmp_path)
    rows = [("/nodes/1", "Portcullis"), *[("/nodes/0", "Button")] * is_bare]
    ops.edit_bindings(
        rows=[{"name": "", "pointer": p, "block": name, "bone": ""} for p, name in rows]
    )
    player = export(tmp_path)
    player.select("Button")
    assert player.get(pointer(player, "Portcullis", "translation")) == (0, 9, 0)


def test_a_rejected_graph_can_be_corrected(tmp_path):
    b = Builder(nodes=[{}])
    branch = b.node("flow/branch", condition=b.math("Pi"))
    b.node("event/onStart").to(branch.to(false=b.log("mended")))
    bring_in(b)
    ops.open_editor()
    assert "takes bool" in desk.opened.current.draft.fault(branch.index)
    trees.the_tree().links.remove(look()[branch.index].inputs["condition"].links[0])
    assert [str(each) for each in export(tmp_path).outbox.drain()] == ["mended"]


@needs_corpus
def test_a_fault_in_an_older_file_is_fixed_and_exported(tmp_path):
    bring_in(planted.planted(planted.wrong_index, tmp_path))
    ops.show_node(node=51)
    assert look()[51].object.name == "Button 6"
    look()[51].object = bpy.data.objects["Button 5"]
    player = export(tmp_path)
    player.select("Button 5")
    assert player.variables[0] == 5


@needs_corpus
@pytest.mark.parametrize("name", ["Events", "Ghost", "Sundial", "WhackAMole"])
def test_an_edited_copy_of_a_model_exports_the_same_graph(name, tmp_path):
    def graph():
        export(tmp_path)
        return module("storage.sources").gltf.open_document(tmp_path / "out.glb").json["extensions"]

    bring_in(MODELS / f"{name}.glb")
    before = graph()
    ops.open_editor()
    with desk.opened.current.editing() as draft:
        draft.put({0: dict(draft.nodes[0])})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert stored().drafts and graph() == before


@needs_corpus
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.slow
def test_a_random_mix_of_edits_undo_and_play_keeps_tree_and_graph_alike(seed, tmp_path):
    random = Random(seed)

    def some(side):
        return random.choice([each for node in look().values() for each in getattr(node, side)])

    def node():
        return random.choice([*look().values()])

    def pick():
        pickers = [each for each in look().values() if each.op in kinds[::3]]
        random.choice(pickers).object = random.choice(bpy.data.objects)

    def play():
        with suppress(RuntimeError):  # The graph has a fault.
            step(2)

    bring_in(MODELS / random.choice(["Events.glb", "Ghost.glb", "Sundial.glb"]))
    look()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    kinds = ["pointer/set", "variable/set", "math/add", "event/onSelect", "flow/sequence"]
    edits = [
        lambda: add(random.choice(kinds)),
        lambda: trees.the_tree().links.new(some("outputs"), some("inputs")),
        lambda: trees.the_tree().links.remove(random.choice(trees.the_tree().links)),
        lambda: trees.the_tree().nodes.remove(node()),
        lambda: setattr(some("inputs"), "text", "2"),
        lambda: setattr(node(), "location", (random.random() * 900, 0)),
        lambda: activate(cube("New")) or ops.add_behaviour(kind="GLOW"),
        lambda: desk.opened.current.show(random.randrange(len(desk.opened.current.graph.nodes))),
        pick,
    ]
    pushed = 0
    for _ in range(60):
        if pushed and random.random() < 0.25:
            bpy.ops.ed.undo()
            pushed -= 1
        elif random.random() < 0.1:
            play()
        else:
            with suppress(IndexError):  # There is nothing to choose from.
                random.choice(edits)()
            bpy.ops.ed.undo_push()
            pushed = min(pushed + 1, 20)
        nodes, shown = look(), desk.opened.current
        drawn = module("editor.capturing").drawn_wires(trees.the_tree())
        assert set(nodes) == set(shown.sheet.boxes)
        assert set(drawn) == set(shown.sheet.wires)
    kept = json.dumps(desk.opened.current.draft.nodes)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    look()
    assert json.dumps(desk.opened.current.draft.nodes) == kept
    while faulty := [
        i for i in range(len(desk.opened.current.graph.nodes)) if desk.opened.current.draft.fault(i)
    ]:
        desk.opened.current.show(faulty[0])
        trees.the_tree().nodes.remove(look()[faulty[0]])
    assert export(tmp_path)

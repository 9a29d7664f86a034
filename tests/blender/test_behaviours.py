"""The Behaviours list, and how it follows an object through copies and libraries."""

import addon_utils
import bpy
import pytest
from support.authoring import activate, add, behaviour, behaviours, cube, link, ops, reading, reopen
from support.inside import EXTENSION, module, reset


def switch():
    """An object whose behaviour toggles another."""
    lamp, button = cube("Lamp"), cube("Button")
    activate(button, lamp)
    ops.add_behaviour(kind="TOGGLE")
    return button, lamp


def targets(holder):
    return [[each and each.name for each in use.inputs.values()] for use in reading.uses_of(holder)]


def names(holder):
    return [use.tree.name for use in reading.uses_of(holder)]


@pytest.fixture
def library(tmp_path):
    kit = bpy.data.collections.new("Kit")
    for each in switch():
        kit.objects.link(each)
    bpy.context.scene.collection.children.link(kit)
    bpy.data.node_groups[0].asset_mark()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "kit.blend"))
    reset()
    return tmp_path / "kit.blend"


def test_adding_muting_moving_and_removing_count_as_edits():
    door = cube("Door")
    for edit, expected in (
        (lambda: ops.add_behaviour(kind="SPIN"), ["Spin"]),
        (ops.new_behaviour, ["Spin", "Behaviour"]),
        (lambda: ops.move_behaviour(direction="UP"), ["Behaviour", "Spin"]),
        (lambda: setattr(door.flowgraph_behaviours[0], "mute", True), ["Spin"]),
        (lambda: setattr(door.flowgraph_behaviours[1].field("Speed"), "angle", 2), ["Spin"]),
        (lambda: ops.use_tree(tree="Spin"), ["Spin", "Spin"]),
        (lambda: ops.remove_behaviour(position=1), ["Spin"]),
    ):
        count = reading.edit_count()
        edit()
        assert names(door) == expected and reading.edit_count() > count
    assert reading.uses_of(door)[0].owner == reading.target_of(door)


def with_every_kind_of_group_link():
    """Give the Button's tree links through a reroute, muted and straight across, and constants."""
    tree = switch()[0].flowgraph_behaviours[0].tree
    plain = module("nodes.sockets").Socket
    for in_out, kinds in (("INPUT", "flow float"), ("OUTPUT", "flow float float3 object")):
        for kind in kinds.split():
            module("nodes.sockets").add_interface_socket(tree, in_out, plain(kind, kind, kind))
    kinds = ("NodeGroupInput", "NodeReroute", "NodeGroupOutput")
    start, reroute, end = map(tree.nodes.new, kinds)
    link(start, "flow", end, "flow")
    link(add(tree, "artist/onClick"), 0, end, "flow")
    link(start, "float", reroute, 0)
    link(reroute, 0, end, "float").is_muted = True
    end.inputs["float3"].value, end.inputs["object"].value = (1, 2, 0.1), bpy.data.objects["Lamp"]
    start.name = "Renamed"


def group_links():
    tree = bpy.data.objects["Button"].flowgraph_behaviours[0].tree
    ends = ((k.from_node, k.from_socket, k.to_node, k.to_socket, k) for k in tree.links)
    links = sorted((*(each.name for each in named), k.is_muted) for *named, k in ends)
    output = tree.nodes["Group Output"].inputs
    hidden = [each.hide for node in tree.nodes for each in node.outputs]
    read = sorted(reading.read_tree(tree).links)
    return links, read, hidden, output["float3"].value, output["object"].value.name


def test_behaviours_outlast_the_add_on_being_switched_off(tmp_path):
    with_every_kind_of_group_link()
    before, count, path = group_links(), reading.edit_count(), tmp_path / "b.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert reading.edit_count() == count, "saving is no edit"
    addon_utils.disable(EXTENSION)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
        reopen(path)
    finally:
        addon_utils.enable(EXTENSION)
    ops.play()
    assert targets(bpy.data.objects["Button"])[0][0] == "Lamp" and group_links() == before
    bpy.ops.wm.open_mainfile(filepath=str(path))
    assert group_links() == before
    for is_linked in (False, True):
        reset()
        with bpy.data.libraries.load(str(path), link=is_linked) as (_, wanted):
            wanted.objects = ["Button"]
        bpy.context.scene.collection.objects.link(wanted.objects[0])
        assert group_links() == before


def test_saving_does_not_bring_back_a_link_that_is_cut_afterwards(tmp_path):
    switch()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    with bpy.data.libraries.load(str(tmp_path / "a.blend")) as (present, wanted):
        wanted.node_groups = present.node_groups
    for tree in bpy.data.node_groups:
        tree.use_fake_user = True
        tree.links.clear()
    reopen(tmp_path / "b.blend")
    assert [len(tree.links) for tree in bpy.data.node_groups] == [0, 0]


def test_a_new_graph_belongs_to_the_scene():
    ops.new_graph()
    (use,) = reading.uses_of(bpy.context.scene)
    assert use.owner is None and not use.tree.nodes and not bpy.data.collections


def test_fields_follow_the_inputs_of_the_tree():
    door = cube("Door")
    tree = behaviour(door)
    item = tree.interface.new_socket("Speed", socket_type="FlowgraphSocket_float")
    door.flowgraph_behaviours[0].field("Speed").number = 2
    item.name = "Pace"
    assert reading.uses_of(door)[0].inputs == {item.identifier: 2}
    item.socket_type = "FlowgraphSocket_bool"
    assert reading.uses_of(door)[0].inputs == {item.identifier: False}
    tree.interface.remove(item)
    assert not door.flowgraph_behaviours[0].inputs


def test_copying_to_selected_shares_the_tree_and_does_not_pile_up():
    parts = [cube(f"Part {number}") for number in range(3)]
    activate(*parts)
    ops.add_behaviour(kind="COLOUR")
    ops.copy_behaviour()
    parts[0].flowgraph_behaviours[0].field("Colour").colour = (0, 0, 1, 1)
    ops.copy_behaviour()
    uses = [use for each in parts for use in reading.uses_of(each)]
    assert [use.owner.name for use in uses] == [each.name for each in parts]
    assert all(
        use.tree is uses[0].tree and [*use.inputs.values()] == [(0, 0, 1, 1)] for use in uses
    )


def test_a_duplicate_targets_what_was_duplicated_along():
    button = switch()[0]
    bpy.ops.object.duplicate()
    assert targets(bpy.data.objects["Button.001"]) == [["Lamp.001"]]
    activate(button)
    bpy.ops.object.duplicate()
    assert targets(bpy.data.objects["Button.002"]) == [["Lamp"]] == targets(button)
    assert len(bpy.data.node_groups) == 1


def test_behaviours_are_saved_and_undone(tmp_path):
    switch()
    reopen(tmp_path / "a.blend")
    bpy.ops.ed.undo_push()
    ops.remove_behaviour()
    bpy.ops.ed.undo_push()
    assert targets(bpy.data.objects["Button"]) == []
    bpy.ops.ed.undo()
    assert targets(bpy.data.objects["Button"]) == [["Lamp"]]


def test_each_appended_copy_has_its_own_targets(library):
    for _ in range(2):
        bpy.ops.wm.append(directory=f"{library}/Collection/", filename="Kit")
    found = [targets(bpy.data.objects[name]) for name in ("Button", "Button.001")]
    assert found == [[["Lamp"]], [["Lamp.001"]]]


def test_a_linked_object_has_its_behaviour_and_refuses_another(library):
    bpy.ops.wm.link(directory=f"{library}/Collection/", filename="Kit", instance_collections=False)
    activate(button := bpy.data.objects["Button"])
    assert targets(button) == [["Lamp"]] and not ops.remove_behaviour.poll()
    with pytest.raises(RuntimeError, match="Button is linked"):
        ops.add_behaviour(kind="SPIN")


def test_a_library_override_keeps_what_is_added_and_changed(library, tmp_path):
    def override(name):
        overrides = (each for each in bpy.data.objects if each.override_library)
        return next(each for each in overrides if each.override_library.reference.name == name)

    def button():
        return override("Button")

    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    scene, layer = bpy.context.scene, bpy.context.view_layer
    scene.collection.children.link(wanted.collections[0])
    wanted.collections[0].override_hierarchy_create(scene, layer, do_fully_editable=True)
    assert reading.uses_of(button())[0].inputs["Socket_0"].id == override("Lamp").session_uid
    activate(cube("Mine"))
    ops.add_behaviour(kind="SPIN")
    activate(button(), bpy.data.objects["Mine"])
    ops.add_behaviour(kind="MOVE_TO")
    ops.add_behaviour(kind="SPIN")
    button().flowgraph_behaviours[0].field("Target").object = bpy.data.objects["Mine"]
    with pytest.raises(RuntimeError, match="comes from the library"):
        ops.remove_behaviour(position=0)
    reopen(tmp_path / "shot.blend")
    assert names(button()) == ["Toggle Visibility", "Move To", "Spin.001"]
    assert [use.inputs["Socket_0"].name for use in reading.uses_of(button())[:2]] == ["Mine"] * 2
    ops.remove_behaviour(position=1)
    button().flowgraph_behaviours[0].mute = True
    reopen(tmp_path / "shot.blend")
    assert names(button()) == ["Spin.001"]


def test_a_tree_that_is_an_asset_is_appended_once(library):
    append = module("library.behaviour_list").append_tree
    trees = [append(str(library), "Toggle Visibility") for _ in range(2)]
    assert trees[0] == trees[1] and trees[0].is_editable and not bpy.data.objects
    behaviours.add_behaviour(door := cube("Door"), trees[0])
    assert targets(door) == [[None]]


def test_fields_follow_a_linked_tree_that_has_changed(library, tmp_path):
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.node_groups = ["Toggle Visibility"]
    behaviours.add_behaviour(cube("Door"), wanted.node_groups[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(library))
    bpy.data.node_groups[0].interface.new_socket(
        "Count", socket_type="FlowgraphSocket_int"
    ).value = 4
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert bpy.data.objects["Door"].flowgraph_behaviours[0].field("Count").value == 4

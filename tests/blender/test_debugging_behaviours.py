"""Debugging behaviour trees: inside groups, for one object's use, and without writing to them."""

from math import pi

import bpy
import pytest
from support import debugging
from support.authoring import (
    activate,
    add,
    behaviour,
    behaviours,
    cube,
    editing,
    link,
    ops,
    reading,
    reopen,
    select,
    socket,
)
from support.debugging import break_at, breakpoints, listed, lists, look, marks, shown, socket_text
from support.inside import module, step


@pytest.fixture(autouse=True)
def settings():
    yield
    debugging.reset_settings()


class Counters:
    """On a click, Left or Right adds 1 to its own `n`, rises to that in a group, and logs."""

    def __init__(self):
        self.left, self.right = cube("Left", location=(-3, 0, 0)), cube("Right", location=(3, 0, 0))
        self.tree = tree = behaviour(self.left, "Count")
        self.click, self.log = add(tree, "artist/onClick"), add(tree, "artist/log")
        self.set, get = (add(tree, f"artist/{v}Variable", variable="n") for v in ("set", "get"))
        self.sum = add(tree, "artist/math", {"b": 1.0})
        rise = add(tree, "artist/moveBy", {"offset": (0, 0, 0.75), "duration": 0.0})
        rise.name = "Rise"
        for source, target in ((self.click, self.set), (self.set, rise), (rise, self.log)):
            link(source, "out", target, "in")
        link(get, "value", self.sum, "a")
        link(self.sum, "value", self.set, "value")
        select(tree, rise)
        with editing(tree):
            ops.group_make()
        bpy.context.window_manager.windows[0].screen.areas[0].type = "CONSOLE"
        self.group = next(each for each in tree.nodes if hasattr(each, "node_tree"))
        self.rise = self.group.node_tree.nodes["Rise"]
        behaviours.add_behaviour(self.right, tree)
        activate(self.left)
        debugging.attach()


def click(name):
    x = bpy.data.objects[name].location.x
    ops.click(origin=(x, 0, 20), direction=(0, 0, -1))


def player():
    return bpy.context.scene.flowgraph.player


def paused_at():
    """The owner of the use that the editor has gone to, and the node that it marks as paused."""
    (name,) = (name for name, mark in marks().items() if mark.status.name == "PAUSED")
    return module("editor.debug_model").use_name(shown().use), *shown().groups, name


def test_stepping_goes_by_tree_node_into_a_group_and_back_and_writes_nothing():
    c = Counters()
    break_at(c.set)
    step()
    before, count = reading.read_tree(c.tree), reading.edit_count()
    click("Right")
    visited = [paused_at()]
    for _ in range(2):
        ops.step_into()
        visited.append(paused_at())
    assert visited == [
        ("Right", c.set.name),
        ("Right", c.group.name, "Rise"),
        ("Right", c.log.name),
    ]
    stack = [shown().caption(each) for each in player().pause.stack]
    assert stack == ["Log: Hello", "Move By", "Set Variable: n", "On Click"]
    assert marks()[c.group.name].status.name == "IN_STACK"
    ops.step_back()
    assert paused_at() == visited[1] and look() == c.group.node_tree
    assert reading.edit_count() == count and reading.read_tree(c.tree) is before


def test_step_over_passes_a_group_and_a_loops_body():
    c = Counters()
    repeat, body, after = (add(c.tree, f"artist/{each}") for each in ("repeat", "log", "log"))
    link(c.log, "out", repeat, "in")
    link(repeat, "each", body, "in")
    link(repeat, "done", after, "in")
    break_at(c.set)
    step()
    click("Left")
    for node in (c.log, repeat, after):
        ops.step_over()
        assert paused_at() == ("Left", node.name)


@pytest.mark.parametrize(
    "kind", ["setLocation", "moveTo", "rotate", "showOrHide", "setColour", "counter", "toggle"]
)
def test_a_node_that_compiles_to_several_is_one_step(kind):
    cube("Box").data.materials.append(bpy.data.materials.new("Paint"))
    tree = behaviour(bpy.context.object)
    start, node, log = (add(tree, f"artist/{each}") for each in ("onClick", kind, "log"))
    link(start, 0, node, 0)
    link(node, 0, log, 0)
    debugging.attach()
    break_at(node)
    for move in (ops.step_into, ops.step_over):
        step()
        click("Box")
        assert paused_at() == ("Box", node.name) and marks()[node.name].hits == 1
        move()
        assert paused_at() == ("Box", log.name)
        ops.stop()


def test_counts_values_and_variables_are_those_of_the_chosen_use():
    c = Counters()
    step()
    for name in ("Right", "Right", "Left"):
        click(name)
    for each, hits in ((c.left, 1), (c.right, 2)):
        activate(each)
        assert marks()[c.set.name].hits == hits
        assert socket_text(c.sum, socket(c.sum.outputs, "value")) == str(hits + 1)
        assert [(row.name, row.text) for row in lists().variables] == [("n", str(hits))]
    ops.choose_use(use="0")
    assert marks()[c.set.name].hits == 1


def test_live_angles_and_rotations_are_in_degrees():
    box = cube("Box", rotation_euler=(0, 0, pi / 2))
    ops.add_behaviour(kind="SPIN")
    tree = box.flowgraph_behaviours[0].tree
    get, turn = add(tree, "artist/getTransform"), add(tree, "artist/setRotation")
    link(get, "rotation", turn, "rotation")
    debugging.attach()
    step()
    spin = tree.nodes["Spin"]
    assert socket_text(spin, socket(spin.inputs, "speed")) == "45°"
    assert socket_text(turn, socket(turn.inputs, "rotation")) == "(0°, 0°, 90°)"


def test_a_breakpoint_for_one_object_with_a_condition_on_its_own_names():
    c = Counters()
    break_at(c.set)
    breakpoints()[0].owner, breakpoints()[0].condition = c.right, "n >= 1 and value == 2"
    step()
    for name in ("Left", "Left", "Right"):
        click(name)
        assert not player().pause
    click("Right")
    assert paused_at() == ("Right", c.set.name)


@pytest.mark.parametrize("which", ["group", "sum"])
def test_a_breakpoint_on_a_group_or_a_value_stops_before_the_node_that_it_leads_to(which):
    c = Counters()
    break_at(getattr(c, which))
    step()
    click("Left")
    assert paused_at()[-1] == ("Rise" if which == "group" else c.set.name)


def test_breakpoints_are_saved_and_follow_an_edit_during_play(tmp_path):
    c = Counters()
    break_at(c.log)
    name = c.log.name
    reopen(tmp_path / "saved.blend")
    debugging.attach()
    step()
    tree = bpy.data.node_groups["Count"]
    link(add(tree, "artist/onStart"), "out", add(tree, "artist/wait"), "in")
    step()
    click("Left")
    assert paused_at() == ("Left", name)


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_breakpoint_follows_its_node_through_renaming_grouping_and_ungrouping(is_shared):
    c = Counters()
    break_at(c.log)
    breakpoints()[0].condition = "n > 0"
    look()
    c.log.name = "Report"
    assert marks()["Report"].has_breakpoint

    def stop():
        step()
        click("Left")
        found = paused_at()[1:]
        ops.stop()
        return found

    select(c.tree, c.log)
    with editing(c.tree):
        ops.group_make()
    group = c.tree.nodes.active
    bpy.context.window_manager.windows[0].screen.areas[0].type = "CONSOLE"
    assert stop() == (group.name, "Report")
    inner = group.node_tree
    if is_shared:
        c.tree.nodes.new(group.bl_idname).node_tree = inner
    select(c.tree, group)
    with editing(c.tree):
        ops.group_ungroup()
    bpy.context.window_manager.windows[0].screen.areas[0].type = "CONSOLE"
    assert stop() == ("Report",)
    trees = [inner, c.tree] if is_shared else [c.tree]
    assert [(e.tree, e.condition) for e in breakpoints()] == [(each, "n > 0") for each in trees]


def test_every_open_editor_has_marks_and_values_and_takes_its_own_keys():
    c = Counters()
    other = behaviour(c.right, "Other")
    link(add(other, "artist/onClick"), 0, log := add(other, "artist/log"), 0)
    window = bpy.context.window_manager.windows[0]
    first, second = window.screen.areas[:2]
    for area, tree in ((second, other), (first, c.tree)):
        area.type = "NODE_EDITOR"
        space = area.spaces.active
        space.tree_type, space.pin, space.node_tree = tree.bl_idname, True, tree
        look()
    step()
    for name in ("Right", "Right", "Left"):
        click(name)
    mark_of = module("editor.marks").mark_of
    assert look() == c.tree and (mark_of(c.set).hits, mark_of(log).hits) == (1, 2)
    other.nodes.active = log
    with bpy.context.temp_override(window=window, area=second):
        module("editor.watcher").turn_to_area(bpy.context)
        ops.toggle_breakpoint()
    assert look() == other and mark_of(log).has_breakpoint
    assert socket_text(c.sum, socket(c.sum.outputs, "value")) == "2"
    first.type = second.type = "CONSOLE"


def test_a_variable_and_a_property_stop_on_a_change_in_their_own_use_only():
    c = Counters()
    ops.toggle_break_on_change(variable="n")
    activate(c.right)
    ops.find_object()
    (row,) = lists().watches
    assert row.name == "Right · translation" and "Move By" in " ".join(listed())
    ops.toggle_break_on_change(pointer=row.pointer)
    behaviours.add_behaviour(cube("A first", location=(0, 9, 0)), c.tree)
    step()
    click("Right")
    assert paused_at() == ("Right", c.group.name, "Rise")
    ops.play()
    click("Left")
    assert paused_at() == ("Left", c.set.name)
    assert [each.name for each in lists().watches] == ["Right · translation"]


def test_an_objects_own_copy_of_a_shared_material_is_found_and_watched():
    left = cube("Left", location=(-3, 0, 0))
    left.data.materials.append(bpy.data.materials.new("Shared"))
    ops.add_behaviour(kind="COLOUR")
    bpy.ops.object.duplicate(linked=True)
    right = bpy.context.object
    right.name, right.location.x = "Right", 3
    debugging.attach()
    step()
    ops.find_object()
    assert sorted(listed()) == ["On Hover", "Reset Colour", "Set Colour"]
    (row,) = lists().watches
    ops.toggle_break_on_change(pointer=row.pointer)
    ops.select_objects()
    assert bpy.context.selected_objects == [right]
    for x, is_stopped in ((-3, False), (3, True)):
        ops.hover(origin=(x, 0, 20), direction=(0, 0, -1))
        if not player().pause:
            step()
        assert bool(player().pause) == is_stopped


def test_the_outline_lists_handlers_by_label_and_a_search_goes_into_groups():
    c = Counters()
    c.click.label = "Pressed"
    add(c.tree, "artist/spin")
    assert sorted(listed()) == ["Pressed", "Spin"]
    lists().search = "0.75"
    assert listed() == ["Move By"]
    lists().entry = 0
    assert look().nodes.active == c.rise


def test_a_diagnostic_leads_to_its_node():
    c = Counters()
    c.set.write_settings({"variable": ""})
    model = shown().build_model(bpy.context.scene)
    ops.show_node(location=model.program.diagnostics[0].location)
    assert look().nodes.active == c.set


@pytest.mark.skipif(bpy.app.version >= (4, 4), reason="Blender itself puts off freeing node types")
def test_no_evaluated_copy_of_a_tree_is_left_to_outlive_its_node_types():
    c = Counters()
    break_at(c.set)

    def copies():
        return [e for e in bpy.context.view_layer.depsgraph.ids if e.name == "Count"]

    bpy.context.view_layer.update()
    assert copies()
    module("unloading").drop_evaluated_trees()
    assert not copies()
    assert c.left.flowgraph_behaviours[0].tree == breakpoints()[0].tree == c.tree


def test_an_object_at_a_socket_is_shown_by_its_name():
    goal, box = cube("Goal"), cube("Box")
    goal.select_set(True)
    ops.add_behaviour(kind="MOVE_TO")
    debugging.attach()
    step()
    move = box.flowgraph_behaviours[0].tree.nodes["Move To"]
    assert socket_text(move, socket(move.inputs, "target")) == "Goal"


def test_the_editor_turns_to_the_use_that_is_clicked():
    Counters()
    step()
    for name in ("Right", "Left"):
        click(name)
        step()
        look()
        assert module("editor.debug_model").use_name(shown().use) == name


def test_a_click_is_explained_by_the_trees_nodes_and_not_by_what_they_compile_to():
    swatch = cube("Swatch")
    for name in ("Paint", "Trim"):
        swatch.data.materials.append(bpy.data.materials.new(name))
    swatch.data.polygons[0].material_index = 1
    ops.add_behaviour(kind="SET_COLOUR")
    step()
    click("Swatch")
    texts = [each.text for each in module("playback.current_session").state.last.click.remarks]
    assert texts[1:] == [f"{n} in Swatch's Set Colour ran." for n in ("On Click", "Set Colour")]

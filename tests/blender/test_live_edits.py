"""An edit of a behaviour takes effect during Play, and the game goes on."""

import weakref

import bpy
import flowgraph_core as fg
import pytest
from support import inside
from support.authoring import add, behaviour, cube, key, link, ops, socket
from support.debugging import break_at, look, marks, shown, status
from support.inside import assert_alike, bring_in, follow, module, step, stored
from support.scenes import named
from support.takes import SCENES, click, door, instance_twice, on_click, paint, seen, session

with_and_without_debugger = pytest.mark.parametrize("attach", [False, True])


def play(attach=False, **options):
    bpy.context.window_manager.flowgraph.attach = attach
    ops.play(**options)


def place(name="Box"):
    return pytest.approx(bpy.data.objects[name].location[:], abs=1e-4)


def stepper(holder):
    """Each click moves the holder along Y at once. Return the socket that says how far."""
    node = on_click(holder, "moveBy", {"offset": (0, 0.25, 0), "duration": 0})
    return socket(node.inputs, "offset")


def starter(holder):
    """The start of play lifts the holder by one."""
    tree = behaviour(holder)
    lift = add(tree, "artist/moveBy", {"offset": (0, 0, 1), "duration": 0})
    link(add(tree, "artist/onStart"), 0, lift, 0)


def click_and_step():
    click()
    step(2)


@with_and_without_debugger
def test_a_value_counts_at_once_keeps_the_progress_and_outlasts_stop(attach):
    offset = stepper(cube("Box"))
    play(attach)
    click_and_step()
    offset.value = (0, 0, 2)
    step()
    assert place() == (0, 0.25, 0)
    click_and_step()
    assert place() == (0, 0.25, 2) and session().assets[0].player.frame == 5
    ops.stop()
    assert place() == (0, 0, 0) and offset.value[:] == (0, 0, 2)


@with_and_without_debugger
def test_an_action_and_a_delay_go_on_through_a_new_link(attach):
    wait = on_click(made := door(), "wait", {"duration": 0.4})
    grow = add(wait.id_data, "artist/setScale", {"scale": (2, 2, 2)})
    play(attach)
    click()
    step(14)
    link(wait, "done", grow, 0)
    step()
    assert made.location.y == pytest.approx(1.5, abs=0.01) and made.scale.x == 1
    step(20)
    assert (made.location.y, made.scale.x) == (3, 2)


def test_a_behaviour_that_is_added_or_unmuted_starts_and_the_others_do_not():
    starter(box := cube("Box"))
    play()
    starter(other := cube("Other", location=(4, 0, 0)))
    step(3)
    assert (box.location.z, other.location.z) == (1, 1)
    for is_muted, height in ((True, 1), (False, 2)):
        other.flowgraph_behaviours[0].mute = is_muted
        step(3)
        assert (box.location.z, other.location.z) == (1, height)


@pytest.mark.parametrize("build", SCENES)
def test_an_edit_that_changes_nothing_shows_nothing(build):
    def run(edits):
        play(attach=True)
        click()
        shown = []
        for frame in range(12):
            if edits:
                bpy.data.node_groups[0].nodes.new("NodeFrame")
                add(bpy.data.node_groups[0], "artist/wait", {"duration": frame})
            step(3)
            shown.append(seen())
        ops.stop()
        return shown

    build()
    for plain, edited in zip(run(edits=False), run(edits=True), strict=True):
        assert_alike(edited, plain)


def test_an_object_stays_where_it_is_when_its_nodes_are_deleted():
    made = door()
    tree = stepper(cube("Box", location=(4, 0, 0))).id_data
    play()
    click(4)
    step(2)
    tree.nodes.clear()
    step(2)
    assert place() == (4, 0.25, 0) and made.location.y == 0


def test_play_outlasts_the_removal_of_its_only_behaviour():
    stepper(box := cube("Box"))
    play()
    ops.remove_behaviour(position=0)
    click()
    module("playback.viewport").step()
    assert place() == (0, 0, 0) and session().step == 1 / 60
    starter(box)
    step(3)
    assert place() == (0, 0, 1)


def test_an_undo_takes_the_edit_back_and_not_the_progress():
    offset = stepper(cube("Box"))
    bpy.ops.ed.undo_push()
    play()
    click_and_step()
    offset.value = (0, 0, 2)
    bpy.ops.ed.undo_push()
    step()
    click_and_step()
    bpy.ops.ed.undo()
    step()
    assert place() == (0, 0.25, 2)
    click_and_step()
    assert place() == (0, 0.5, 2)
    ops.stop()
    assert place() == (0, 0, 0)


def test_the_node_at_a_breakpoint_runs_with_the_edit():
    offset = stepper(cube("Box"))
    play(attach=True)
    click_and_step()
    ops.open_editor()
    break_at(offset.node)
    click()
    assert session().paused
    offset.value = (0, 0, 2)
    module("playback.live_edits").follow_edits(session(), bpy.context.scene)
    assert session().paused and place() == (0, 0.25, 0)
    ops.play()
    step(2)
    assert place() == (0, 0.25, 2)


@pytest.mark.parametrize("edit", ["value", "node"])
def test_edits_during_a_pause_keep_its_place_the_counts_and_the_log(edit):
    offset = stepper(cube("Box"))
    tree, move = offset.id_data, offset.node
    before, after = (add(tree, "artist/log", message=each) for each in ("before", "after"))
    link(next(each for each in tree.nodes if each.name == "On Click"), 0, before, 0)
    link(before, 0, move, 0)
    tree.links.remove(tree.links[0])
    link(move, 0, after, 0)
    play(attach=True)
    click_and_step()
    ops.open_editor()
    break_at(before)
    click()
    ops.step_into()
    for height in (1, 2):
        offset.value = (0, 0, height)
        if edit == "node":
            add(tree, "artist/wait")
        module("playback.live_edits").follow_edits(session(), bpy.context.scene)
        assert status(move) == "PAUSED" and place() == (0, 0.25, 0)
        assert [marks()[each.name].hits for each in (before, move, after)] == [2, 2, 1]
    ops.play()
    step(2)
    assert [str(each.effect) for each in session().log] == ["before", "after"] * 2
    assert place() == (0, 0.25, 2)


def test_a_value_or_a_field_needs_no_new_run_and_a_move_keeps_the_debuggers_past():
    offset = stepper(box := cube("Box"))
    tree = offset.id_data
    tree.interface.new_socket("Far", socket_type=offset.bl_idname)
    second = add(tree, "artist/moveBy", {"duration": 0})
    link(offset.node, 0, second, 0)
    link(tree.nodes.new("NodeGroupInput"), 0, second, "offset")
    play(attach=True)
    (running,) = session().assets
    offset.value, box.flowgraph_behaviours[0].field("Far").value = (0, 0, 2), (0, 3, 0)
    step()
    click_and_step()
    assert place() == (0, 3, 2) and session().assets == [running]
    second.location.x += 100
    tree.nodes.new("NodeFrame")
    step()
    running.debugger.step_back()
    assert running.debugger.pause.node is not None


@with_and_without_debugger
def test_a_link_needs_no_new_run_and_can_begin_to_read_an_object_that_the_user_moves(attach):
    offset = stepper(cube("Box"))
    tree, guide = offset.id_data, cube("Guide", location=(0, 5, 0))
    reading = add(tree, "artist/getTransform", {"object": guide})
    play(attach)
    (running,) = session().assets
    click_and_step()
    guide.location = (0, 0, -3)
    link(reading, 0, offset.node, "offset")
    step()
    click_and_step()
    assert place() == (0, 0.25, -3) and session().assets == [running]
    bpy.context.window_manager.flowgraph.attach = not attach
    tree.links.remove(offset.links[0])
    step()
    click_and_step()
    assert place() == (0, 0.5, -3) and session().assets == [running]
    ops.stop()
    assert place() == (0, 0, 0) and place("Guide") == (0, 0, -3)


def grow(box, target, kind="setScale", **inputs):
    """Let a click on a box also change a target, or the box itself."""
    tree = box.flowgraph_behaviours[0].tree
    node = add(
        tree, f"artist/{kind}", {"duration": 0, **({"object": target} if target else {}), **inputs}
    )
    link(add(tree, "artist/onClick"), 0, node, 0)


def make_plain(box):
    return cube("Lid", location=(5, 0, 0), rotation_euler=(1, 0, 0))


def make_child(box):
    parent = cube("Frame", location=(5, 0, 0), scale=(1, 2, 3), rotation_euler=(0, 1, 0))
    lid = cube("Lid", parent, location=(0, 4, 0))
    lid.matrix_parent_inverse.translation = 1, 2, 3
    cube("Knob", lid, location=(3, 0, 0))
    return lid


def make_followed(box):
    lid = make_plain(box)
    cube("Follower").constraints.new("COPY_TRANSFORMS").target = lid
    return lid


def make_keyed(box):
    key(lid := make_plain(box), "scale", {1: (1, 1, 1), 9: (1, 1, 3)})
    key(lid, "location", {1: (5, 0, 0), 9: (6, 0, 0)})
    return lid


def make_driving(box):
    lid = make_plain(box)
    shader = paint("Paint", (1, 0, 0, 1), lid).node_tree.nodes["Principled BSDF"]
    target = (
        shader.inputs["Roughness"].driver_add("default_value").driver.variables.new().targets[0]
    )
    target.id, target.data_path = lid, "scale.x"
    return lid


NEW_TARGETS = {
    "itself": (lambda box: None, True),
    "plain": (make_plain, True),
    "child": (make_child, True),
    "another user": (lambda box: bpy.data.objects["Twin"], True),
    "the first user": (lambda box: box, False),
    "followed": (make_followed, False),
    "keyed": (make_keyed, False),
    "driving": (make_driving, False),
}


@pytest.mark.parametrize("case", NEW_TARGETS)
def test_a_new_target_plays_as_after_a_restart_and_a_plain_one_needs_no_new_run(case):
    (make, is_patched), attach = NEW_TARGETS[case], case in ("child", "itself")
    stepper(box := cube("Box"))
    bpy.context.collection.objects.link(twin := box.copy())
    twin.name, twin.location.x = "Twin", -4
    target = make(box)
    bpy.context.scene.frame_set(1)
    authored = inside.authored_values()

    def after_clicks():
        for x in (0, -4):
            click(x)
            step(2)
        return seen()

    play(attach)
    (running,) = session().assets
    grow(box, target, scale=(2, 0.5, 1))
    step()
    grow(box, target, "rotate")
    step()
    patched = after_clicks()
    assert (session().assets == [running]) == is_patched
    bpy.ops.ed.undo_push()
    bpy.ops.wm.save_as_mainfile(filepath=f"{bpy.app.tempdir}/played.blend", copy=True)
    assert_alike(seen(), patched)
    ops.stop()
    assert inside.authored_values() == authored
    play()
    assert_alike(after_clicks(), patched)


def test_an_object_that_is_added_during_play_can_be_a_target_and_the_take_keeps_its_place():
    stepper(box := cube("Box"))
    play(True, record=True)
    (running,) = session().assets
    grow(box, cube("Lid", location=(5, 0, 0)), "moveBy", offset=(0, 0, 1))
    step()
    click_and_step()
    assert place("Lid") == (5, 0, 1) and session().assets == [running]
    assert "set Lid · translation" in str(session().click.remarks)
    on_click(box, "showOrHide")
    step()
    assert place("Lid") == (5, 0, 1) and session().assets != [running]
    ops.stop()
    assert place("Lid") == (5, 0, 0)
    follow(30)
    assert place("Lid") == (5, 0, 1)


@with_and_without_debugger
def test_a_replaced_run_is_freed_at_stop(attach, monkeypatch):
    monkeypatch.setattr(module("playback.live_edits"), "LARGE_PROGRAM", 0)
    stepper(box := cube("Box"))
    play(attach)
    graphs = []
    for kind in ("showOrHide", "setClickable"):
        on_click(box, kind)
        step()
        graphs.append(weakref.ref(session().assets[0].program.compiled))
    ops.stop()
    assert [each() is None for each in graphs] == [True, False]


def test_a_held_constraint_outlasts_a_new_duration_and_comes_back_when_the_move_is_deleted():
    move = stepper(box := cube("Box")).node
    following = cube("Follower").constraints.new("COPY_LOCATION")
    following.target = box
    other = add(move.id_data, "artist/moveTo", {"duration": 1})
    play()
    (running,) = session().assets
    socket(move.inputs, "duration").value = 0.5
    step()
    assert session().assets == [running] and not following.enabled
    for node in (move, other):
        node.id_data.nodes.remove(node)
    step()
    assert following.enabled


def test_a_take_keeps_the_clicks_from_before_an_edit_that_shifts_every_index():
    first = cube("First", location=(-4, 0, 0))
    stepper(box := cube("Box"))
    instance_twice(box)
    play(record=True)
    click_and_step()
    starter(first)
    step()
    click_and_step()
    ops.stop()
    follow(20)
    copies = (each for each in bpy.context.scene.objects if each.parent)
    assert {each.parent.location.x: each.location.y for each in copies} == {0: 0.5, 4: 0}


def test_the_first_edit_of_an_imported_graph_and_its_undo_keep_the_progress():
    b = named("Car")
    total = b.variable("total", 0.0)
    b.node("event/onTick").to(b.set(total, b.math("add", b.get(total), 1.0)))
    b.node("event/onStart").to(b.node("flow/setDelay", duration=0.2).to(done=b.log("late")))
    bring_in(b)
    ops.open_editor()
    adding = next(each for each in shown().model.graph.nodes if each.op == "math/add")
    ops.show_node(node=adding.origin)
    bpy.ops.ed.undo_push()
    play()
    step(5)
    socket(look().nodes.active.inputs, "b").value = 10
    bpy.ops.ed.undo_push()
    step(5)
    assert stored().player.variables["total"] == 56 and session().assets[0].program.compiled
    bpy.ops.ed.undo()
    step(5)
    assert stored().player.variables["total"] == 61 and not session().assets[0].program.compiled
    assert [e.effect.text for e in session().log if isinstance(e.effect, fg.LogLine)] == ["late"]

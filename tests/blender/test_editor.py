"""Debugging an imported graph in the editor, without a window."""

import bpy
import pytest
from support import debugging
from support.authoring import ops, socket
from support.debugging import breakpoints, listed, lists, look, marks, socket_text
from support.inside import bring_in, step, stored
from support.scenes import named


@pytest.fixture(autouse=True)
def settings():
    yield
    debugging.reset_settings()


class Lift:
    """Each tick counts, raises Car to the count, and then Roof. An event sets the count."""

    def __init__(self):
        b = named("Car", "Roof")
        n, event = b.variable("n", 0.0), b.event("reset", to=0.0)
        height = b.math("combine3", 0.0, b.get(n), 0.0)
        self.count = b.set(n, b.math("add", b.get(n), 1.25))
        self.car, self.roof = (
            b.pointer("set", f"/nodes/{i}/translation", "float3", value=height) for i in (0, 1)
        )
        self.tick = b.node("event/onTick").to(b.sequence(self.count, self.car, self.roof))
        self.receive = b.node("event/receive", {"event": event})
        self.receive.to(b.set(n, self.receive["to"]))
        self.stored = bring_in(b)
        debugging.attach()


def heights():
    return [bpy.data.objects[name].location.z / 1.25 for name in ("Car", "Roof")]


def mark(node):
    return marks()[str(node.index)]


def test_a_pause_shows_the_scene_in_the_midst_of_the_flow_and_steps_both_ways():
    g = Lift()
    step(3)
    ops.toggle_breakpoint(node=g.roof.index)
    step()
    assert heights() == [4, 3]
    assert (mark(g.roof).status.name, mark(g.tick).status.name) == ("PAUSED", "IN_STACK")
    assert mark(g.roof).has_breakpoint and look().nodes.active.name == str(g.roof.index)
    ops.step_back()
    assert (g.stored.player.pause.node, heights()) == (g.car.index, [3, 3])
    ops.run_back()
    assert (g.stored.player.pause.node, heights()) == (g.roof.index, [3, 2])
    ops.step_over()
    assert heights() == [3, 3]
    ops.stop()
    assert heights() == [0, 0]


def test_sockets_show_live_values():
    g = Lift()
    car, count = (look().nodes[str(each.index)] for each in (g.car, g.count))
    assert socket_text(car, socket(car.inputs, "value")) == ""
    step(2)
    assert socket_text(car, socket(car.inputs, "value")) == "(0, 2.5, 0)"
    assert socket_text(count, socket(count.inputs, "value")) == "3.75"


def test_a_condition_that_cannot_be_read_always_stops():
    g = Lift()
    ops.toggle_breakpoint(node=g.car.index)
    breakpoints()[0].condition = "n > 3"
    step(2)
    assert not g.stored.player.pause
    breakpoints()[0].condition = "n <"
    step()
    assert g.stored.player.pause.node == g.car.index


def test_variables_are_edited_and_events_sent_from_the_lists():
    g = Lift()
    step(2)
    rows = lists()
    assert (rows.variables[0].name, rows.variables[0].text) == ("n", "2.5")
    rows.variables[0].text = "many"
    assert "n was not changed" in rows.fault and g.stored.player.variables["n"] == 2.5
    rows.variables[0].text = "12.5"
    step()
    assert heights() == [11, 11] and not rows.fault
    rows.arguments[0].text = "-6.25"
    ops.send_event()
    step()
    assert heights() == [-4, -4]
    ops.toggle_break_on_change(variable="n")
    step()
    assert g.stored.player.pause.node == g.count.index


def test_from_an_object_to_its_nodes_and_back():
    g = Lift()
    step()
    bpy.context.view_layer.objects.active = bpy.data.objects["Roof"]
    ops.find_object()
    rows = lists()
    assert listed() == [f"{g.roof.index} · Set Pointer: Roof · translation"]
    assert [each.name for each in rows.watches] == ["Roof · translation"]
    assert g.stored.player.last_write(rows.watches[0].pointer).node == g.roof.index
    ops.show_node(node=g.car.index)
    ops.select_objects()
    assert [each.name for each in bpy.context.selected_objects] == ["Car"]


def test_nodes_that_never_ran_are_dimmed_and_the_others_counted():
    g = Lift()
    step()
    look()
    step()
    assert (mark(g.tick).hits, mark(g.tick).status.name) == (2, "LIT")
    assert (mark(g.receive).hits, mark(g.receive).status.name) == (0, "NEVER_RUN")


def test_the_outline_uses_labels_and_the_search_finds_constants():
    g = Lift()
    look().nodes[str(g.receive.index)].label = "Back to the ground"
    assert sorted(listed()) == sorted(
        [f"{g.tick.index} · On Tick", f"{g.receive.index} · Back to the ground"]
    )
    lists().search = "1.25"
    assert [each.partition(" · ")[2] for each in listed()] == ["Add"]
    lists().entry = 0
    assert look().nodes.active.bl_label == "Add"


def test_detaching_during_a_pause_finishes_the_flow():
    g = Lift()
    ops.toggle_breakpoint(node=g.roof.index)
    step()
    bpy.context.window_manager.flowgraph.attach = False
    step()
    assert type(g.stored.player).__name__ == "Player" and heights() == [2, 2]


def test_saving_during_a_pause_saves_the_scene_at_rest_and_the_breakpoint(tmp_path):
    g = Lift()
    ops.toggle_breakpoint(node=g.roof.index)
    step()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "paused.blend"))
    assert heights() == [1, 0] and g.stored.player.pause
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "paused.blend"))
    assert heights() == [0, 0]
    debugging.attach()
    step()
    assert stored().player.pause.node == g.roof.index and len(bpy.data.node_groups) == 1


def test_a_breakpoint_outlasts_the_first_edit():
    g = Lift()
    ops.toggle_breakpoint(node=g.roof.index)
    add = next(each for each in look().nodes if each.bl_label == "Add")
    socket(add.inputs, "b").value = 2.5
    step()
    assert heights() == [2, 0] and mark(g.roof).status.name == "PAUSED"


def test_breakpoints_of_a_newer_format_are_left_alone():
    g = Lift()
    ops.toggle_breakpoint(node=g.roof.index)
    bpy.context.scene.flowgraph_breakpoints.format = 99
    step()
    assert not g.stored.player.pause
    with pytest.raises(RuntimeError, match="newer Flowgraph"):
        ops.toggle_breakpoint(node=g.car.index)
    assert len(breakpoints()) == 1

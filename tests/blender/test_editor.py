"""The Flow Graph editor's tree, lists and operators, without a window."""

import bpy
import pytest
from support.authoring import desk, look, ops, trees, watcher
from support.corpus import MODELS, needs_corpus
from support.inside import bring_in, module, step
from support.scenes import named, write

lists = module("editor.lists")


@pytest.fixture(autouse=True)
def settings():
    yield
    for name in ("attach", "on_nan", "on_err", "profile"):
        bpy.context.window_manager.flowgraph.property_unset(name)


class Lift:
    """Each tick counts, raises Car to the count, and then Roof. An event sets the count."""

    def __init__(self):
        b = named("Car", "Roof")
        n, event = b.variable("n", 0.0), b.event("reset", to=0.0)
        height = b.math("combine3", 0.0, b.get(n), 0.0)
        self.count = b.set(n, b.math("add", b.get(n), 1.0))
        self.car, self.roof = (
            b.pointer("set", f"/nodes/{i}/translation", "float3", value=height) for i in (0, 1)
        )
        self.tick = b.node("event/onTick").to(b.sequence(self.count, self.car, self.roof))
        self.receive = b.node("event/receive", {"event": event})
        self.receive.to(b.set(n, self.receive["to"]))
        self.stored = bring_in(b)
        bpy.context.window_manager.flowgraph.attach = True
        look()


def heights():
    return [bpy.data.objects[name].location.z for name in ("Car", "Roof")]


def test_import_builds_no_tree():
    b = named("Car")
    b.node("event/onStart").to(write(b, "/nodes/0/scale", (2.0, 2.0, 2.0)))
    bring_in(b)
    assert not bpy.data.node_groups


def test_the_tree_shows_one_handler_with_names_and_typed_sockets():
    g = Lift()
    nodes = look()
    assert g.tick.index in nodes and g.receive.index not in nodes
    car = nodes[g.car.index]
    assert car.bl_idname == "FlowgraphNode_pointer_set"
    assert car.draw_label() == f"{g.car.index} · Set Pointer"
    assert desk.opened.current.names.subject(car.index) == "Car · translation"
    assert [(s.bl_idname, s.display_shape, s.is_linked) for s in car.inputs] == [
        ("FlowgraphSocket_flow", "DIAMOND", True),
        ("FlowgraphSocket_float3", "CIRCLE", True),
    ]


def test_a_pause_shows_the_scene_in_the_midst_of_the_flow_and_steps_both_ways():
    g = Lift()
    step(3)
    ops.toggle_breakpoint(node=g.roof.index)
    step()
    assert heights() == [4, 3]
    assert look()[g.roof.index].color[:] == pytest.approx(watcher.PAUSED)
    ops.step_back()
    assert (g.stored.player.pause.node, heights()) == (g.car.index, [3, 3])
    ops.run_back()
    assert (g.stored.player.pause.node, heights()) == (g.roof.index, [3, 2])
    ops.step_over()
    assert heights() == [3, 3]
    ops.stop()
    assert heights() == [0, 0]


def test_a_condition_that_cannot_be_read_always_stops():
    g = Lift()
    ops.toggle_breakpoint(node=g.car.index)
    bpy.context.window_manager.flowgraph.stops[0].condition = "n >"
    step()
    assert g.stored.player.pause.node == g.car.index


def test_variables_are_edited_and_events_sent_from_the_lists():
    g = Lift()
    step(2)
    rows = lists.lists()
    assert (rows.variables[0].name, rows.variables[0].text) == ("n", "2")
    rows.variables[0].text = "many"
    assert "n was not changed" in rows.fault and g.stored.player.variables["n"] == 2
    rows.variables[0].text = "10"
    step()
    assert heights() == [11, 11] and not rows.fault
    rows.arguments[0].text = "-5"
    ops.send_event()
    step()
    assert heights() == [-4, -4]


def test_from_an_object_to_its_nodes_and_back():
    g = Lift()
    step()
    bpy.context.view_layer.objects.active = bpy.data.objects["Roof"]
    ops.find_object()
    rows = lists.lists()
    assert [each.node for each in rows.entries] == [g.roof.index]
    assert [each.name for each in rows.watches] == ["Roof · translation"]
    assert g.stored.player.last_write(rows.watches[0].pointer).node == g.roof.index
    ops.select_objects(node=g.car.index)
    assert [each.name for each in bpy.context.selected_objects] == ["Car"]


def test_nodes_that_never_ran_are_dimmed_and_the_search_finds_them():
    g = Lift()
    step(2)
    assert look()[g.tick.index].draw_label().endswith("\N{MULTIPLICATION SIGN}2")
    rows = lists.lists()
    rows.search = "receive"
    rows.entry = 0
    assert look()[g.receive.index].color[:] == pytest.approx(watcher.DIM)


def test_detaching_during_a_pause_finishes_the_flow():
    g = Lift()
    ops.toggle_breakpoint(node=g.roof.index)
    step()
    bpy.context.window_manager.flowgraph.attach = False
    step()
    assert type(g.stored.player).__name__ == "Player" and heights() == [2, 2]


def test_saving_during_a_pause_saves_the_scene_at_rest(tmp_path):
    g = Lift()
    ops.toggle_breakpoint(node=g.roof.index)
    step()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "paused.blend"))
    assert heights() == [1, 0] and g.stored.player.pause
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "paused.blend"))
    assert heights() == [0, 0]
    assert look()[g.car.index].is_current and len(bpy.data.node_groups) == 1


@needs_corpus
@pytest.mark.parametrize("name", ["Calculator", "Events", "Ghost", "Sundial", "TrafficLight"])
def test_every_link_of_every_page_is_in_the_tree(name):
    bring_in(MODELS / f"{name}.glb")
    look()
    shown, seen = desk.opened.current, set()
    for node in range(len(shown.graph.nodes)):
        if node not in seen:
            shown.show(node)
            seen |= set(look())
            links = trees.the_tree().links
            assert node in seen and len(links) == len(shown.sheet.wires)
            assert all(each.is_valid for each in links)

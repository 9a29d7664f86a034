"""Behaviour trees: their sockets and constants, and reading and writing them as plain data."""

import math
import struct
from dataclasses import replace
from importlib import import_module
from random import Random

import bpy
import flowgraph_core as fg
import pytest
from support.authoring import (
    add,
    behaviour,
    cube,
    editing,
    faults,
    link,
    logged,
    ops,
    plain,
    reading,
    reopen,
    socket,
    tree_data,
)
from support.inside import EXTENSION, module

model, library = (import_module(f"{EXTENSION}.core.authoring.{n}") for n in ("model", "library"))
writing = module("nodes.writing")


@pytest.fixture
def tree():
    return behaviour(bpy.context.scene)


def contents(tree):
    """All that a plain tree says, as text, in which NaN equals NaN."""
    read = plain(tree)
    return repr((read.nodes, sorted(read.links), read.variables, read.events, read.extras))


def test_every_kind_of_node_can_be_added_saved_and_written_again(tree, tmp_path):
    definitions = library.definitions()
    trees = [tree_data.new_tree(f"Part {part}") for part in range(4)]
    for place, kind in enumerate(definitions):
        add(trees[place % 4], kind)
    for each in trees:
        each.use_fake_user = True
        for node in plain(each).nodes:
            settings = definitions[node.kind].settings
            assert node.settings == {key: setting.default for key, setting in settings.items()}
    before = {each.name: contents(each) for each in trees}
    reopen(tmp_path / "a.blend")
    for name, expected in before.items():
        saved = bpy.data.node_groups[name]
        assert contents(saved) == expected == contents(writing.make_tree(plain(saved)))


@pytest.mark.parametrize("seed", range(3))
def test_any_double_is_kept_exactly(tree, seed):
    random = Random(seed)
    special = [math.nan, math.inf, -math.inf, -0.0, 1e300, 5e-324, 0.1, 1 / 3]

    def number():
        drawn = struct.unpack("d", random.randbytes(8))[0]
        return random.choice([drawn, random.uniform(-9, 9), random.choice(special)])

    for type_, width in (("float", 1), ("float2", 2), ("float3", 3), ("float4x4", 16)):
        field = socket(add(tree, "math/add", type=type_).inputs, "a")
        for _ in range(30):
            field.value = value = number() if width == 1 else tuple(number() for _ in range(width))
            assert repr(plain(tree).nodes[-1].inputs["a"]) == repr(value)


def test_an_edit_changes_only_its_component_to_what_was_typed(tree):
    node = add(tree, "artist/setLocation", {"location": (1 / 3, 1e-60, 2 / 3)})
    field = socket(node.inputs, "location")
    field.vector[0] = 0.1
    assert field.value == (0.1, 1e-60, 2 / 3)
    field.text = "1, NaN, -Infinity"
    assert repr(field.value) == "(1.0, nan, -inf)"
    assert module("nodes.field_drawing").field_of(field) == "text"
    field.text = "not a vector"
    assert repr(field.value) == "(1.0, nan, -inf)"
    field.text = "1, 2, 3"
    assert module("nodes.field_drawing").field_of(field) == "vector"
    speed = socket(add(tree, "artist/spin").inputs, "speed")
    speed.angle = math.radians(90)
    assert speed.value == math.pi / 2


def test_a_reference_is_a_data_block_or_a_pointer(tree):
    field = socket(add(tree, "ref/eq").inputs, "a")
    material = bpy.data.materials.new("Red")
    for given, read in ((material, reading.target_of(material)), ("/meshes/0",) * 2, ("", "")):
        field.value = given
        assert field.value == read


def test_reroutes_frames_and_muting(tree):
    start, first, second = (add(tree, f"artist/{kind}") for kind in ("onStart", "log", "log"))
    first.write_settings({"message": "first"})
    near, far, frame = (tree.nodes.new(f"Node{kind}") for kind in ("Reroute", "Reroute", "Frame"))
    frame.location, first.parent = (100, 50), frame
    first.location = (1, 2)
    link(start, 0, near, 0)
    middle = link(near, 0, far, 0)
    link(far, 0, first, 0)
    link(first, 0, second, 0)
    assert logged(bpy.context.scene) == ["first", "Hello"]
    assert [each.position for each in plain(tree).nodes] == [(0, 0), (101, 52), (0, 0)]
    first.mute = True
    assert logged(bpy.context.scene) == ["Hello"]
    middle.is_muted = True
    assert logged(bpy.context.scene) == []


def test_flows_merge_and_may_run_in_a_circle(tree):
    start, wait, log = (add(tree, f"artist/{kind}") for kind in ("onStart", "wait", "log"))
    socket(wait.inputs, "duration").value = 0.1
    link(start, 0, wait, 0)
    link(wait, 0, log, 0)
    link(log, 0, wait, 0)
    assert faults(tree) == {} and logged(bpy.context.scene, 25) == ["Hello"] * 3


def test_a_tree_is_read_again_only_after_an_edit_to_it_or_to_a_group(tree):
    group = tree_data.new_tree("Inner")
    wait = add(group, "artist/wait")
    tree.nodes.new(tree_data.GROUP_NODE).node_tree = group
    for edit in (
        lambda: setattr(socket(wait.inputs, "duration"), "number", 2),
        lambda: setattr(wait, "mute", True),
        lambda: setattr(wait, "name", "Pause"),
        lambda: group.interface.new_socket("Speed", socket_type="FlowgraphSocket_float"),
        lambda: setattr(group.interface.items_tree[0], "number", 3),
        lambda: group.nodes.remove(wait),
    ):
        before, count = plain(tree), reading.edit_count()
        assert plain(tree) is before and reading.edit_count() == count
        edit()
        assert plain(tree) is not before and reading.edit_count() > count
    tree.nodes[0].label = "Renamed"
    assert plain(tree).nodes[0].label == "Renamed"


def test_sockets_follow_settings_and_keep_their_links(tree):
    value, maths = add(tree, "artist/value"), add(tree, "artist/math", {"b": 7.0})
    link(value, 0, maths, "a")
    maths.setting_operation = "CLAMP"
    assert [each.name for each in maths.inputs] == ["Value", "Min", "Max"]
    assert maths.inputs[0].is_linked and maths.inputs[1].value == 7
    maths.setting_operation = "SINE"
    assert [each.name for each in maths.inputs] == ["Radians"] and len(tree.links) == 1


def test_a_type_follows_a_link_down_a_chain_unless_it_was_chosen(tree):
    vector = add(tree, "artist/value", type="float3")
    vector.setting_type = "float3"
    first, second = add(tree, "math/add"), add(tree, "math/neg")
    link(first, 0, second, 0)
    made = link(vector, 0, first, 0)
    assert (first.setting_type, second.setting_type) == ("float3", "float3")
    assert made.to_socket.value_type == "float3" and len(tree.links) == 2
    second.setting_type = "float"
    add(tree, "artist/wait")
    assert (first.setting_type, second.setting_type) == ("float3", "float")


def test_a_type_does_not_follow_one_link_at_the_cost_of_another(tree):
    maths = add(tree, "math/neg")
    link(maths, 0, add(tree, "artist/setRotation"), "rotation")
    maths.setting_type, maths.typed_with = "float", ""
    link(add(tree, "artist/counter"), "count", maths, 0)
    assert maths.setting_type != "int" and not faults(tree)


def test_only_types_that_can_be_linked_fit():
    types = module("nodes.socket_types")
    can_convert = import_module(f"{EXTENSION}.core.authoring.conversions").can_convert
    fitting = {(a, b) for a in types.STYLES for b in types.STYLES if types.fits(a, b)}
    assert all(can_convert(*each) for each in fitting)
    assert {("rotation", "float4"), ("object", "ref")} <= fitting
    assert fitting.isdisjoint({("colour", "rotation"), ("object", "light"), ("int", "float")})


def test_a_link_that_cannot_work_is_said_on_its_node(tree):
    click, maths = add(tree, "artist/onClick"), add(tree, "artist/math")
    wrong = link(click, "Clicked", maths, "a")
    assert faults(tree) == {"Math": 'The input "A" takes Float, but is linked to Object.'}
    tree.links.remove(wrong)
    assert faults(tree) == {}


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_deleted_target_is_said_and_does_not_become_self(tree, is_removed):
    door = cube("Door")
    field = socket(add(tree, "artist/showOrHide", {"object": door}).inputs, "object")
    assert faults(tree) == {}
    bpy.data.objects.remove(door) if is_removed else bpy.ops.object.delete()
    assert faults(tree) == {"Show or Hide": "Door has been deleted. Choose another"}
    assert field.value.name == "Door"
    field.object = cube("Gate")
    assert faults(tree) == {} and plain(tree).nodes[0].inputs["object"].name == "Gate"
    field.forget = True
    assert field.value is None


def test_nodes_follow_a_variable_into_groups(tree):
    group = tree_data.new_tree("Inner")
    tree.nodes.new(tree_data.GROUP_NODE).node_tree = group
    nodes = [add(group, "artist/getVariable"), add(tree, "variable/get")]
    several = add(tree, "variable/set", variable="Other", more="Variable: float")
    with editing(tree):
        ops.declare(kind="variable")
        ops.declare(kind="variable")
    first, second = tree.variables
    first.name, first.type = "Tint", "colour"
    assert [each.setting_variable for each in nodes] == ["Tint", "Tint"]
    assert [each.outputs[0].value_type for each in nodes] == ["colour", "float4"]
    assert several.setting_more == "Tint: float"
    second.name = "Tint"
    assert second.name == "Tint.001" and nodes[0].setting_variable == "Tint"


def test_nodes_in_any_tree_follow_an_event(tree):
    other = behaviour(bpy.context.scene, "Listener")
    send, receive = add(tree, "artist/sendEvent"), add(other, "artist/onEvent")
    with editing(tree):
        ops.declare(kind="event")
        ops.add_event_value()
    log = add(other, "artist/log", type="float")
    link(add(tree, "artist/onStart"), 0, send, 0)
    link(receive, 0, log, 0)
    link(receive, "Value", log, "value")
    socket(send.inputs, "Value").value = 4.0
    tree.events[0].name, tree.events[0].carried[0].name = "Score", "Points"
    assert (receive.setting_event, receive.outputs[1].name) == ("Score", "Points")
    assert logged(bpy.context.scene) == ["Hello 4"]
    with editing(tree):
        ops.undeclare(kind="event")
    assert len(other.links) == 2
    with editing(other), bpy.context.temp_override(flowgraph_node=receive):
        ops.declare(kind="event")
    assert logged(bpy.context.scene) == ["Hello 4"]


def test_writing_keeps_what_the_fields_cannot_hold():
    long = "k" * 100
    event = model.EventDeclaration("E", (model.Socket(long, long, "int", 3),), False)
    inner = model.Tree(
        1,
        "Inner",
        (model.TreeNode("n" * 300, "event/send", {"event": "E"}, {long: 5}, origin=7),),
    )
    odd = model.TreeNode("Odd", "math/add", {"type": "no such type"}, label="Mine", is_muted=True)
    variable = model.VariableDeclaration("V", "custom type 9", "[1]", model.Scope.SCENE)
    nodes = (model.TreeNode("Group", model.GROUP, group=inner), odd)
    read = plain(
        writing.make_tree(model.Tree(2, "T", nodes, (), (), (), [variable], [event], "{}"))
    )
    assert (read.variables, read.events, read.extras) == ((variable,), (event,), "{}")
    (sender,) = read.nodes[0].group.nodes
    assert (sender.inputs, sender.origin) == ({long: 5}, 7)
    assert replace(read.nodes[1], inputs={}, settings={}) == replace(odd, settings={})
    assert read.nodes[1].settings["type"] == "no such type"


def test_a_tree_of_a_newer_format_is_refused_and_left_alone(tree, tmp_path):
    add(tree, "artist/math").inputs.new("FlowgraphSocket_float", "From the future")
    tree.format_version = 2
    reopen(tmp_path / "a.blend")
    tree = bpy.data.node_groups[0]
    assert tree.format_version == 2 and len(tree.nodes[0].inputs) == 3
    assert faults(tree) == {"Math": "A newer Flowgraph saved this tree"}
    with pytest.raises(AssertionError, match="needs a newer Flowgraph"):
        logged(bpy.context.scene)
    with editing(tree):
        assert not ops.add_node.poll()


def test_a_custom_operation_has_a_node_while_it_is_defined(tree):
    def define():
        fg.data_operation("acme/twice", inputs={"a": "float"}, outputs={"value": "float"})(twice)

    def twice(a):
        """Doubles."""
        return 2 * a

    define()
    try:
        log = add(tree, "artist/log", type="float")
        link(add(tree, "artist/onStart"), 0, log, 0)
        link(add(tree, "acme/twice", {"a": 4.0}), 0, log, "value")
        assert logged(bpy.context.scene) == ["Hello 8"]
        fg.unregister_operations("acme")
        assert "may need another add-on" in "".join(faults(tree).values())
        define()
        assert logged(bpy.context.scene) == ["Hello 8"]
    finally:
        fg.unregister_operations("acme")


def test_undo_and_redo_take_the_reading_along(tree):
    def duration():
        return plain(bpy.data.node_groups[0]).nodes[0].inputs["duration"]

    field = socket(add(tree, "artist/wait").inputs, "duration")
    bpy.ops.ed.undo_push()
    field.number = 2.5
    bpy.ops.ed.undo_push()
    assert duration() == 2.5
    count = reading.edit_count()
    bpy.ops.ed.undo()
    assert duration() == 1 and reading.edit_count() > count
    bpy.ops.ed.redo()
    assert duration() == 2.5


def test_nodes_are_pasted_into_another_file(tree, clipboard):
    start, log = (
        add(tree, "artist/onStart"),
        add(tree, "artist/log", {"value": 1 / 3}, type="float"),
    )
    link(start, 0, log, 0)
    add(tree, "artist/showOrHide", {"object": cube("Door")})
    with editing(tree):
        bpy.ops.node.clipboard_copy()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with editing(pasted := behaviour(bpy.context.scene)):
        bpy.ops.node.clipboard_paste()
    hide = pasted.nodes["Show or Hide"]
    assert socket(hide.inputs, "object").value.name == "Door"
    pasted.nodes.remove(hide)
    assert logged(bpy.context.scene) == [f"Hello {1 / 3}"]

"""Making, entering and undoing node groups, and the other operators of the editor."""

import json
from random import Random

import bpy
import pytest
from support.authoring import (
    add,
    behaviour,
    editing,
    faults,
    link,
    logged,
    ops,
    plain,
    select,
    socket,
    tree_data,
)
from support.inside import module


@pytest.fixture
def tree():
    return behaviour(bpy.context.scene)


def random_nodes(tree, random):
    """A flow of logs, which merges at its end, with random sums as their values."""
    values = [add(tree, "artist/value", {"value": random.random()}).outputs[0]]
    for _ in range(5):
        node = add(tree, "artist/math", {"b": float(random.randrange(9))})
        for each in node.inputs[: random.randint(1, 2)]:
            tree.links.new(random.choice(values), each)
        values.append(node.outputs[0])
    steps, last = add(tree, "artist/sequence"), add(tree, "artist/log", message="end")
    link(add(tree, "artist/onStart"), 0, steps, 0)
    for flow in steps.outputs:
        for number in range(2):
            log = add(tree, "artist/log", message=str(number), type="float")
            tree.links.new(random.choice(values), log.inputs[1]).is_muted = random.random() < 0.2
            if random.random() < 0.3:
                reroute = tree.nodes.new("NodeReroute")
                tree.links.new(flow, reroute.inputs[0])
                flow = reroute.outputs[0]
            tree.links.new(flow, log.inputs[0])
            flow = log.outputs[0]
        tree.links.new(flow, last.inputs[0])


@pytest.mark.parametrize("seed", range(12))
def test_grouping_and_ungrouping_change_nothing_that_a_tree_does(tree, seed):
    random = Random(seed)
    random_nodes(tree, random)
    expected, links = logged(bpy.context.scene), set(plain(tree).links)
    assert len(expected) == 6
    with editing(tree) as space:
        for _ in range(3):
            select(tree, *random.sample(list(tree.nodes), len(tree.nodes) // 2))
            ops.group_make()
            assert space.edit_tree == tree.nodes.active.node_tree
            ops.group_edit(exit=True)
            assert logged(bpy.context.scene) == expected
        while groups := [each for each in tree.nodes if each.bl_idname == tree_data.GROUP_NODE]:
            select(tree, *groups)
            ops.group_ungroup()
            assert logged(bpy.context.scene) == expected
    assert len(plain(tree).links) == len(links)


def test_a_group_keeps_frames_labels_and_places(tree):
    frame, wait = tree.nodes.new("NodeFrame"), add(tree, "artist/wait")
    frame.label, frame.location = "Notes", (300, 200)
    wait.label, wait.parent, wait.color = "Pause", frame, (1, 0, 0)
    before = plain(tree).nodes
    with editing(tree):
        ops.group_make()
        ops.group_edit(exit=True)
        ops.group_ungroup()
    wait = tree.nodes["Wait"]
    assert plain(tree).nodes == before
    assert (wait.parent.label, wait.color[:]) == ("Notes", (1, 0, 0))


def test_each_use_of_a_group_keeps_its_constants_and_variables_when_ungrouped(tree):
    group = tree_data.new_tree("Count")
    for name, type_ in (("In", "flow"), ("Step", "int")):
        group.interface.new_socket(name, socket_type=f"FlowgraphSocket_{type_}")
    with editing(group):
        ops.declare(kind="variable")
    given, total = group.nodes.new("NodeGroupInput"), add(group, "artist/math")
    store, log = add(group, "artist/setVariable"), add(group, "artist/log", type="float")
    read = add(group, "artist/getVariable")
    for ends in ((given, 0, store, 0), (store, 0, log, 0), (given, 1, total, 0)):
        link(*ends)
    for ends in ((read, 0, total, 1), (total, 0, store, 1), (read, 0, log, 1)):
        link(*ends)
    tick = add(tree, "artist/everyFrame")
    with editing(tree):
        for step in (1, 10):
            ops.add_node(kind="group", group=str(group.session_uid))
            socket(tree.nodes.active.inputs, "Step").value = step
            link(tick, 0, tree.nodes.active, 0)
        expected = sorted(logged(bpy.context.scene))
        assert {"Hello 2", "Hello 20"} <= {*expected}
        select(tree, *tree.nodes)
        ops.group_ungroup()
    assert sorted(logged(bpy.context.scene)) == expected


def test_a_group_node_follows_its_interface_and_keeps_its_links(tree):
    group, node = tree_data.new_tree("Inner"), tree.nodes.new(tree_data.GROUP_NODE)
    node.node_tree = group
    speed = group.interface.new_socket("Speed", socket_type="FlowgraphSocket_float")
    link(add(tree, "artist/value"), 0, node, "Speed")
    start = group.interface.new_socket("Go", socket_type="FlowgraphSocket_flow")
    group.interface.move(start, 0)
    speed.name, speed.socket_type = "Count", "FlowgraphSocket_int"
    shown = [(each.name, each.value_type, each.is_linked) for each in node.inputs]
    assert shown == [("Go", "flow", False), ("Count", "int", True)]
    group.interface.remove(speed)
    assert len(node.inputs) == 1 and not tree.links


def test_recursion_is_refused_in_words(tree):
    add(tree, "artist/wait")
    with editing(tree) as space:
        ops.group_make()
        with pytest.raises(RuntimeError, match="cannot be a group inside Group, because it cont"):
            ops.add_node(kind="group", group=str(tree.session_uid))
        with pytest.raises(RuntimeError, match="Group cannot be a group inside itself"):
            ops.add_node(kind="group", group=str(space.edit_tree.session_uid))
        inner = space.edit_tree.nodes.new(tree_data.GROUP_NODE)
        inner.node_tree = tree
        assert inner.node_tree is None
        assert "Behaviour cannot be a group inside Group" in faults(space.edit_tree)[inner.name]


def test_a_group_cannot_be_pasted_into_itself(tree, clipboard):
    add(tree, "artist/wait")
    with editing(tree) as space:
        ops.group_make()
        ops.group_edit(exit=True)
        bpy.ops.node.clipboard_copy()
        ops.group_edit()
        with pytest.raises(RuntimeError, match="Cannot add node Group"):
            bpy.ops.node.clipboard_paste()
        assert not space.edit_tree.group_ids()


def test_tab_goes_in_and_out_of_nested_groups(tree):
    add(tree, "artist/wait")
    with editing(tree) as space:
        ops.group_make()
        select(space.edit_tree, space.edit_tree.nodes["Wait"])
        ops.group_make()
        depths = [len(space.path)]
        for leaves in (False, True, False, False):
            ops.group_edit(exit=leaves)
            depths.append(len(space.path))
    assert depths == [3, 2, 1, 2, 3]


@pytest.mark.parametrize(
    ("type_", "is_output"),
    [("flow", True), ("flow", False), ("float3", True), ("object", False), ("colour", False)],
)
def test_each_node_that_is_offered_for_a_dropped_link_takes_it(tree, type_, is_output):
    adding = module("library.adding")
    side = "INPUT" if is_output else "OUTPUT"
    item = tree.interface.new_socket("X", in_out=side, socket_type=f"FlowgraphSocket_{type_}")
    end = tree.nodes.new("NodeGroupInput" if is_output else "NodeGroupOutput")
    adding.state.dropped = adding.DroppedLink(end.name, item.identifier, is_output, (300, 0))
    found = list(module("library.catalogue").fitting_sockets(type_, is_output))
    assert found
    with editing(tree):
        for entry, fitting, _ in found:
            settings = json.dumps(entry.settings)
            kind = entry.definition.id
            ops.add_node(kind=kind, settings=settings, completes_link=True, socket=fitting.key)
            assert len(tree.links) == 1 and "linked to" not in str(faults(tree)), entry
            tree.nodes.remove(tree.nodes.active)


def test_straightening_levels_a_flow(tree):
    placing = module("library.placing")
    nodes = [add(tree, f"artist/{kind}") for kind in ("onClick", "moveTo", "wait")]
    for place, node in enumerate(nodes):
        node.location = (250 * place, 90 * place**2)
    made = [link(nodes[0], 0, nodes[1], 0), link(nodes[1], "done", nodes[2], 0)]
    with editing(tree):
        ops.straighten_flow()
    for each in made:
        assert placing.place_of(each.from_socket)[1] == placing.place_of(each.to_socket)[1]


def test_a_row_stays_level_through_grouping_and_ungrouping(tree):
    nodes = [add(tree, f"artist/{kind}") for kind in ("onClick", "wait", "random")]
    nodes[1].location, nodes[2].location = (400, 0), (200, -300)
    link(nodes[0], 0, nodes[1], 0)
    link(nodes[2], 0, nodes[1], "duration")
    grouping = module("library.grouping")
    group = grouping.make_group(tree, nodes[1:])
    assert group.location.y == 0
    assert sorted(each.location[:] for each in grouping.ungroup(tree, group)) == [
        (200, -300),
        (400, 0),
    ]

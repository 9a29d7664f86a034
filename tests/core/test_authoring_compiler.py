"""Groups, variables, muting, loops, faults and the source map."""

import flowgraph_core as fg
import pytest
from flowgraph_core.authoring.compiler import check_tree, compile_behaviours
from flowgraph_core.authoring.model import (
    FLOW,
    GROUP,
    OBJECT,
    NodePath,
    Scope,
    Socket,
    Target,
    TreeNode,
    Use,
    VariableDeclaration,
)
from flowgraph_core.view.names import Names
from support.behaviours import SmallScene, TreeWriter, run
from support.graphs import logged

IN, OUT = Socket("in", "In", FLOW), Socket("out", "Out", FLOW)
both = pytest.mark.parametrize("exported", [False, True], ids=["play", "file"])


@pytest.fixture
def scene():
    return SmallScene()


def counting(*variables):
    """Return a group that adds its step to the variable `n`, and logs that."""
    t = TreeWriter(
        "Count",
        inputs=[IN, Socket("step", "Step", "float", 1.0)],
        outputs=[OUT],
        variables=variables,
    )
    given, n = t.add("groupInput"), [t.add("getVariable", {"variable": "n"}), "value"]
    total = t.add("math", name="Add", a=n, b=[given, "step"])
    last = t.add(
        "setVariable", {"variable": "n"}, name="Set", after=[given, "in"], value=[total, "value"]
    )
    t.link(t.log("", last, n), "out", t.add("groupOutput"), "out")
    return t.tree()


@pytest.mark.parametrize(
    ("inner", "outer", "expected"),
    [
        ([], [], "1 3 1 3"),
        ([], [VariableDeclaration("n", "int", 10)], "11 13 11 13"),
        (
            [VariableDeclaration("n", "float", 20)],
            [VariableDeclaration("n", "int", 10)],
            "21 22 21 22",
        ),
        ([VariableDeclaration("n", "float", 0, Scope.SCENE)], [], "1 3 4 6"),
    ],
)
def test_who_shares_a_variable(scene, inner, outer, expected):
    t, group = TreeWriter(variables=outer), counting(*inner)
    t.add(group, after=t.add(group, after=t.add("onStart")), step=2)
    use = t.use(scene.object("A"))
    assert " ".join(logged(scene.play(use, use._replace(owner=scene.object("B"))))) == expected


def test_each_use_has_its_own_inputs_even_if_the_tree_names_the_first_ones_object(scene):
    a, b = scene.object("A"), scene.object("B")
    t = TreeWriter(inputs=[Socket("x", "X", "float", 5.0), Socket("other", "Other", OBJECT)])
    given, last = t.add("groupInput"), t.add("onStart")
    for source in ([t.add("object", object=a), "object"], [given, "other"]):
        last = t.log("", last, source, OBJECT)
    t.log("", last, [given, "x"])
    tree = t.tree()
    uses = [
        Use(tree, a),
        Use(tree, b),
        Use(tree, a, {"other": b, "x": 1}),
        Use(tree, b, {"other": a, "x": 2}),
    ]
    assert " ".join(logged(scene.play(*uses))).replace("/nodes/", "") == "0 0 5 0 1 5 0 1 1 0 0 2"


def test_links_from_one_flow_run_from_the_top_down(scene):
    t = TreeWriter()
    start, logs = t.add("onStart"), [t.log(str(place), None) for place in range(12)]
    for each in reversed(logs):
        t.link(start, "out", each, "in")
    assert logged(scene.play(t.use(), exported=True)) == [*map(str, range(12))]


def test_muted_nodes_pass_flows_and_values_on(scene):
    t = TreeWriter()
    t.log("never", t.add("onStart", muted=True))
    waited = t.add("wait", muted=True, after=t.add(counting(), muted=True, after=t.add("onStart")))
    steps = t.add("sequence", muted=True, after=[waited, "done"])
    t.log(
        "",
        [steps, "0"],
        [t.add("math", muted=True, a=[t.add("value", value=3), "value"], b=4), "value"],
    )
    t.log("second", [steps, "1"])
    assert logged(scene.play(t.use())) == ["3", "second"]


@pytest.mark.parametrize(
    ("given", "value", "wanted", "expected"),
    [
        ("float", -2.7, "int", "-2"),
        ("float", -1, "bool", "false"),
        ("bool", True, "float3", "(1, 1, 1)"),
        ("int", 2, "colour", "(2, 2, 2, 1)"),
        ("float3", (1, 2, 6), "float", "3"),
        ("float3", (1, 2, 3), "colour", "(1, 2, 3, 1)"),
        ("colour", (0, 1, 0, 1), "float", "0.7152"),
        ("rotation", (1, 2, 3), "float3", "(1, 2, 3)"),
    ],
)
def test_implicit_conversions(scene, given, value, wanted, expected):
    t = TreeWriter()
    t.log("", t.add("onStart"), [t.add("value", {"type": given}, value=value), "value"], wanted)
    assert logged(scene.play(t.use())) == [expected]


@both
def test_a_loop_through_wait_goes_on(scene, exported):
    t = TreeWriter()
    tick = t.log("tick", t.add("onStart"))
    t.link(t.add("wait", after=tick, duration=0.5), "done", tick, "in")
    player = scene.play(t.use(), exported=exported)
    run(player, 1.7)
    assert logged(player) == ["tick"] * 4


@both
def test_a_value_may_come_from_a_later_node(scene, exported):
    cube, t = scene.object("Cube"), TreeWriter()
    first = t.log("", t.add("onClick"), ["Gate", "currentCount"], "int")
    t.add("flow/doN", name="Gate", after=first, n=2)
    t.link(t.add("onHover"), "enter", "Gate", "reset")
    player = scene.play(t.use(cube), exported=exported)
    for act in (*[player.select] * 4, player.hover, player.select):
        act(0)
    assert logged(player) == ["0", "1", "2", "2", "0"]


def instant_loop(t):
    t.link(t.log("", t.add("log", name="It", after=t.add("onStart"))), "out", "It", "in")


def value_loop(t):
    t.add("math", name="It", a=["It", "value"])


FAULTS = {
    "Put a Wait in the loop": instant_loop,
    "depends on itself": value_loop,
    "takes Float, but is linked to Object": lambda t: t.add(
        "math", name="It", a=[t.add("self"), "object"]
    ),
    "may need another add-on": lambda t: t.add("other/thing", name="It"),
    'Operation cannot be "ROOT"': lambda t: t.add("math", {"operation": "ROOT"}, name="It"),
    "has 3 components, not 2": lambda t: t.add("setLocation", name="It", location=(1, 2)),
    "needs a name": lambda t: t.add("getVariable", {"variable": ""}, name="It"),
    "cannot change during play": lambda t: t.add(
        "setColour", name="It", object=[t.add("onClick"), "object"]
    ),
    "brackets are not doubled": lambda t: t.add("pointer/get", {"pointer": "/nodes/[x"}, name="It"),
    "whole numbers": lambda t: t.add("flow/switch", {"cases": "one"}, name="It"),
    "No node group is chosen": lambda t: t.add(GROUP, name="It"),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_is_on_its_node_and_on_the_group_around_it(scene, words):
    inner, outer = TreeWriter("Inner"), TreeWriter("Open")
    FAULTS[words](inner)
    outer.add(inner.tree(), name="Outer")
    assert [(name, words in text) for name, text in check_tree(inner.tree()).items()] == [
        ("It", True)
    ]
    assert words in check_tree(outer.tree())["Outer"]
    compiled = compile_behaviours([outer.use(scene.object("Door"))], scene)
    (error,) = compiled.errors
    assert " in Door's Inner: " in error.message
    assert (
        [*compiled.faults] == [compiled.path_at(error.location)] == [NodePath(0, ("Outer", "It"))]
    )


def test_a_lost_target_is_a_warning_and_its_flow_goes_on(scene):
    t = TreeWriter("Open")
    move = t.add("moveTo", after=t.add("onStart"), object=Target(OBJECT, 99, "Lid"))
    t.log("on", [move, "done"])
    use = t.use(scene.object("Door"))
    (warning,) = scene.compile(use).diagnostics
    assert (warning.code, warning.message) == (
        "lost-target",
        'Move To in Door\'s Open: The object "Lid" is gone.',
    )
    assert logged(scene.play(use, exported=True)) == ["on"]


def test_only_the_uses_that_lack_a_target_are_warned(scene):
    t = TreeWriter()
    t.add("showOrHide", after=t.add("onStart"))
    gone, tree = Target(OBJECT, 99, "Gone"), t.tree()
    owners = [gone, scene.object("A"), gone, gone._replace(name="Other"), scene.object("B")]
    faults = scene.compile(*(Use(tree, each) for each in owners)).faults
    assert {use: text.split('"')[1] for (use, _), text in faults.items()} == {
        0: "Gone",
        2: "Gone",
        3: "Other",
    }


def test_recursion_is_refused(scene):
    tree = TreeWriter("Loop").tree()
    tree.nodes = [TreeNode("Again", GROUP, group=tree)]
    assert check_tree(tree) == {"Again": 'The group "Loop" contains itself, so it would never end.'}
    assert [each.code for each in compile_behaviours([Use(tree)], scene).errors] == [
        "recursive-group"
    ]


@pytest.mark.parametrize(("copies", "depth"), [(2, 60), (1, 2000)])
def test_exponential_and_very_deep_groups_are_refused(scene, copies, depth):
    tree = counting()
    for _ in range(depth):
        t = TreeWriter()
        for _ in range(copies):
            t.add(tree)
        tree = t.tree()
    assert [each.code for each in compile_behaviours([Use(tree)], scene).errors] == ["size-limit"]


def test_the_source_map_reaches_into_a_group_of_one_use(scene):
    t = TreeWriter("Open")
    t.add(counting(), name="Group", after=t.add("onClick"), step=2)
    use = t.use(scene.object("Gate"))
    compiled = scene.compile(use, use._replace(owner=scene.object("Door")))
    group, inner = NodePath(1, ("Group",)), NodePath(1, ("Group", "Set"))
    (node,) = compiled.nodes_of(inner)
    assert compiled.paths[node] == inner
    assert node in compiled.nodes_of(group)
    assert compiled.entries(group, "in") == compiled.entries(inner, "in") == [(node, "in")]
    assert compiled.exits(inner, "out") == [(node, "out")]
    assert compiled.value(group, "step", is_output=False).constant == 2
    total = compiled.value(inner, "value", is_output=False).source.node
    assert compiled.paths[total] == NodePath(1, ("Group", "Add"))
    assert compiled.value(group, "missing", is_output=False) is None
    names = Names(compiled.graph, scene.asset(compiled).scene)
    assert names.mention(node) == "Set Variable in Door's Count (Door.n)"


def test_play_speaks_of_tree_nodes(scene):
    door, t = scene.object("Door", mesh=0), TreeWriter("Open")
    scene.root["meshes"] = [{"primitives": [{"attributes": {}}]}]
    moved = t.add("setLocation", after=t.add("onClick"), location=(1, 0, 0))
    zero = [t.add("getVariable"), "value"]
    t.add("playAction", after=moved, action=scene.action(door), speed=zero)
    player = scene.play(t.use(door))
    remarks = [each.text for each in fg.explain_click(player, 0)]
    assert "Set Location in Door's Open set Door · translation to (1, 0, 0)." in remarks
    player.select(0)
    assert "Play Action in Door's Open failed" in player.unhandled[0].message


def test_a_click_is_explained_without_the_state_of_a_node(scene):
    door, t = scene.object("Door", mesh=0), TreeWriter("Open")
    scene.root["meshes"] = [{"primitives": [{"attributes": {}}]}]
    for _ in range(2):
        toggle = t.add("toggle", after=t.add("onClick"))
        t.add("setLocation", after=[toggle, "on"], location=(1, 0, 0))
    remarks = [each.text for each in fg.explain_click(scene.play(t.use(door)), 0)]
    assert any(each.startswith("Toggle in Door's Open went on to Set Loc") for each in remarks)
    assert not any("Door." in each.removesuffix(".") for each in remarks)

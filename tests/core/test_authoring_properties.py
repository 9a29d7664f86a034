"""Laws that hold for any tree, tried on random ones."""

from dataclasses import replace
from random import Random

import flowgraph_core as fg
import pytest
from flowgraph_core import limits
from flowgraph_core.authoring import compiler
from flowgraph_core.authoring.carry_over import carry_over
from flowgraph_core.authoring.model import GROUP_INPUT, Use
from flowgraph_core.authoring.scene_index import NodeAxes
from flowgraph_core.authoring.value_edits import value_edit
from support.behaviours import SmallScene
from support.graphs import logged
from support.random_trees import grouped, random_tree

seeds = pytest.mark.parametrize("seed", range(40))


@pytest.fixture(autouse=True)
def _stop_storms_early(monkeypatch):
    monkeypatch.setattr(limits, "ACTIVATIONS_PER_FRAME", 2000)


def setting(seed, **options):
    """Return a scene, and uses of one random tree on its objects."""
    random, scene = Random(seed), SmallScene()
    objects = [scene.object(name) for name in "ABC"]
    objects.append(scene.object("D", objects[0], axes=NodeAxes(unit=random.choice([1.0, 2.0]))))
    for each in objects:
        scene.action(each, 0.2)
    materials = [scene.material(name) for name in "MN"]
    tree = random_tree(random, 30, objects[:2], materials, **options)
    amounts = [random.choice([0.0, 0.1, 0.1, 2.5]) for _ in objects]
    uses = [Use(tree, each, {"amount": x}) for each, x in zip(objects, amounts, strict=True)]
    return scene, uses


def story(player, seed, between=lambda player: player):
    """Play random inputs, and return what could be seen after each."""
    random, seen = Random(seed), []
    player.start()
    for _ in range(12):
        random.choice([player.select, player.hover])(random.randrange(4))
        player.tick(0.04)
        player.tick(0.04)
        if player.stopped:
            break
        count = player.machine.first_variable
        seen.append(repr((logged(player), player.state.slots[:count])))
        player = between(player)
    return seen


@seeds
def test_the_written_file_is_valid_and_plays_the_same(seed):
    scene, uses = setting(seed)
    compiled = scene.compile(*uses)
    played, written = fg.Player(scene.asset(compiled)), fg.Player(scene.exported(compiled))
    assert story(played, seed) == story(written, seed)


@seeds
def test_grouping_any_nodes_changes_nothing(seed):
    scene, uses = setting(seed, fans_out=False)
    random, tree = Random(seed), uses[0].tree
    for id_ in (-1, -2, -3):
        names = {n.name for n in tree.nodes if n.kind != GROUP_INPUT and random.random() < 0.5}
        tree = grouped(tree, names, id_)
    flat, nested = scene.compile(*uses), scene.compile(*(use._replace(tree=tree) for use in uses))
    traces = [[], []]
    a, b = (
        fg.Player(scene.asset(c), trace=t.append)
        for c, t in zip((flat, nested), traces, strict=True)
    )
    assert story(a, seed) == story(b, seed)
    assert [each.op for each in traces[0]] == [each.op for each in traces[1]]


@seeds
def test_copied_uses_are_as_if_each_had_been_compiled(seed, monkeypatch):
    scene, uses = setting(seed)
    copied = scene.compile(*uses)
    monkeypatch.setattr(compiler, "ask_again", lambda *_: None)
    apart = scene.compile(*uses)
    assert repr(copied.graph) == repr(apart.graph)
    assert copied.paths == apart.paths


@seeds
def test_compiling_again_in_the_midst_of_play_changes_nothing(seed):
    scene, uses = setting(seed)
    first = latest = scene.compile(*uses)
    random = Random(seed)

    def again(old):
        nonlocal latest
        tree = uses[0].tree
        tree = replace(tree, nodes=random.sample(tree.nodes, len(tree.nodes)))
        before, latest = latest, scene.compile(*(use._replace(tree=tree) for use in uses))
        new = fg.Player(replace(old.asset, graphs=[latest.graph]))
        carry_over(old, before, new, latest)
        return new

    assert story(fg.Player(scene.asset(first)), seed, again) == story(
        fg.Player(scene.asset(first)), seed
    )


def varied(random, value):
    if isinstance(value, float):
        return random.choice([0.0, value + 0.25, value * 2, value, value])
    if isinstance(value, bool):
        return value != (random.random() < 0.2)
    return tuple(varied(random, each) for each in value) if type(value) is tuple else value


def with_one_node_edited(random, tree):
    nodes = [*tree.nodes]
    place = random.choice([i for i, node in enumerate(nodes) if node.inputs or node.group] or [0])
    node = nodes[place]
    inputs = {key: varied(random, each) for key, each in node.inputs.items()}
    group = node.group and with_one_node_edited(random, node.group)
    nodes[place] = replace(node, inputs=inputs, group=group)
    return replace(tree, nodes=nodes)


@seeds
def test_a_graph_with_edited_values_is_as_if_it_had_been_compiled(seed):
    scene, uses = setting(seed, fans_out=False)
    random, tree = Random(seed), uses[0].tree
    names = {n.name for n in tree.nodes if n.kind != GROUP_INPUT and random.random() < 0.3}
    tree = grouped(tree, names, -1)
    uses = [use._replace(tree=tree) for use in uses]
    compiled, applied = scene.compile(*uses), 0
    linked_before = fg.Player(scene.asset(compiled))
    for _ in range(12):
        tree = with_one_node_edited(random, uses[0].tree)
        edited = [use._replace(tree=tree) for use in uses]
        if random.random() < 0.3:
            edited[0] = edited[0]._replace(inputs={"amount": random.random()})
        if edit := value_edit(compiled, edited):
            edit.apply()
            uses, applied = edited, applied + 1
    fresh = scene.compile(*uses)
    assert applied and repr(compiled.graph) == repr(fresh.graph)
    assert story(linked_before, seed) == story(fg.Player(scene.asset(fresh)), seed)

"""A graph that is patched while it runs goes on as a new compile with its state would."""

from dataclasses import replace
from random import Random

import flowgraph_core as fg
import pytest
from flowgraph_core import limits
from flowgraph_core.authoring.applying import apply_patch
from flowgraph_core.authoring.carry_over import carry_over
from flowgraph_core.authoring.compiler import compile_behaviours
from flowgraph_core.authoring.model import GROUP_INPUT, Scope, Use, VariableDeclaration
from flowgraph_core.authoring.patches import plan_patch
from flowgraph_core.authoring.value_edits import value_edit
from support.behaviours import SmallScene, TreeWriter, run
from support.graphs import logged
from support.lane_graphs import eager_batches
from support.random_trees import edited, grouped, random_tree


class Game:
    """A run that follows edits in place where it can, or else by a new compile."""

    def __init__(self, scene, uses, kind=fg.Player, is_patched=True):
        self.scene, self.kind, self.is_patched, self.patches = scene, kind, is_patched, []
        self.compiled = scene.compile(*uses)
        self.player = kind(scene.asset(self.compiled))
        self.player.start()
        self.player.outbox.drain()

    def edit(self, uses):
        old, removed = self.player, ()
        if self.is_patched and (values := value_edit(self.compiled, uses)):
            values.apply()
            old.state.invalidate_cache()
        elif self.is_patched and (
            patch := plan_patch(self.compiled, uses, old.machine, self.scene)
        ):
            self.compiled, removed = apply_patch(patch, getattr(old, "player", old))
            self.patches.append(patch)
        else:
            before, self.compiled = self.compiled, self.scene.compile(*uses)
            self.player = self.kind(self.scene.asset(self.compiled))
            carry_over(old, before, getattr(self.player, "player", self.player), self.compiled)
        if self.kind is fg.Debugger:
            self.player.follow_edit(removed)

    def link_anew(self):
        new = self.kind(self.player.asset)
        new.restore(self.player.snapshot())
        new.outbox.delivered = new.state.effects
        self.player = new

    def play(self, seed):
        """Play some random inputs, and return all that can be seen then."""
        random, player, steps = Random(seed), self.player, []
        for _ in range(3):
            random.choice([player.select, player.hover])(random.randrange(4))
            steps.append(player.state.step)
            player.tick(0.04)
        variables = {key: player.variables[i] for key, i in self.compiled.tables.variables.items()}
        own = sorted(repr(each) for each in variables.items() if not each[0].pointer)
        return logged(player), steps, own, repr(player.state.slots[: player.machine.first_variable])


def random_uses(random, scene):
    """Return uses of two random trees, of which the first has a group."""
    objects = [scene.object(name) for name in "ABCD"]
    for each in objects:
        scene.action(each, 0.2)
    materials = [scene.material(name) for name in "MN"]
    first, second = (random_tree(random, n, objects[:1] * (n < 20), materials) for n in (24, 10))
    names = {n.name for n in first.nodes if n.kind != GROUP_INPUT and random.random() < 0.3}
    trees = [grouped(first, names, -1)] * 3 + [second] * 2
    owners = [*objects, objects[0]]
    amounts = [{"amount": random.choice([0.0, 0.1, 0.1, 2.5])} for _ in trees]
    return random.sample([*map(Use, trees, owners, amounts)], len(trees))


@pytest.mark.parametrize("seed", range(9))
def test_any_edits_end_as_with_a_new_compile(seed, monkeypatch):
    monkeypatch.setattr(limits, "ACTIVATIONS_PER_FRAME", 2000)
    random, scene = Random(seed), SmallScene()
    uses = random_uses(random, scene)
    originals = {each.tree.id: each.tree for each in uses}
    patched = Game(scene, uses, fg.Debugger if seed % 3 == 0 else fg.Player)
    fresh = Game(scene, uses, is_patched=False)
    for turn in range(14):
        chosen = random.choice(uses)
        if random.random() < 0.15:
            inputs = {"amount": random.choice([0.0, 0.3, 1.0])}
            after = [each._replace(inputs=inputs) if each is chosen else each for each in uses]
        else:
            tree = edited(random, chosen.tree, originals[chosen.tree.id])
            after = [e._replace(tree=tree) if e.tree is chosen.tree else e for e in uses]
        if compile_behaviours(after, scene).errors:
            assert plan_patch(patched.compiled, after, patched.player.machine) is None
            continue
        for game in (patched, fresh):
            game.edit(uses := after)
        if random.random() < 0.15:
            patched.link_anew()
        seen = patched.play(turn), fresh.play(turn)
        assert bool(patched.player.stopped) == bool(fresh.player.stopped)
        if fresh.player.stopped:
            return
        assert seen[0] == seen[1]
    assert patched.patches


@pytest.mark.parametrize("seed", range(6))
def test_new_targets_end_as_with_a_new_compile(seed):
    random, scene, t = Random(seed), SmallScene(), TreeWriter()
    objects = [scene.object("A")]
    objects += [
        scene.object(n, random.choice([None, objects[0]]), scale=[1, 2, 3]) for n in "BCDEF"
    ]
    t.add("moveBy", after=(click := t.add("onClick")), offset=(0.0, 1.0, 0.0))
    games = [Game(scene, [*map(t.use, objects[:3])], is_patched=each) for each in (True, False)]
    for turn in range(6):
        kind, target = (
            random.choice(["setScale", "rotate", "moveTo"]),
            random.choice(objects * 2 + [None] * 4),
        )
        t.add(kind, after=click, **({"object": target} if target else {}))
        uses = [*map(t.use, objects[:3])]
        for game in games:
            game.edit(uses)
        assert games[0].play(turn) == games[1].play(turn)
    assert games[0].patches


def test_a_link_changes_only_the_nodes_on_its_way_in_the_uses_of_its_tree():
    scene, t, other = SmallScene(), TreeWriter(), TreeWriter()
    t.log("late", [t.add("wait", after=t.add("onStart"), duration=0.5), "done"])
    click, said = t.add("onClick"), t.log("clicked", None)
    other.add("spin")
    cubes = [scene.object(name) for name in "ABC"]
    spin, tree = other.use(cubes[2]), t.tree()
    game = Game(scene, [Use(tree, cubes[0]), spin, Use(tree, cubes[1])])
    player, before = game.player, [*game.compiled.graph.nodes]
    t.link(click, "out", said, "in")
    tree = t.tree()
    game.edit([Use(tree, cubes[0]), spin, Use(tree, cubes[1])])
    replaced = [b.op for a, b in zip(before, player.graph.nodes, strict=True) if a is not b]
    player.select(1)
    run(player, 0.6)
    assert replaced == ["event/onSelect"] * 2 and logged(player) == ["clicked", "late", "late"]


@pytest.mark.parametrize("kind", [fg.Player, fg.Debugger])
def test_uses_that_run_as_a_batch_follow_edits(kind):
    def tree(speed, is_turning):
        t = TreeWriter()
        frame = t.add("everyFrame")
        offset = [t.add("combineXYZ", x=speed, z=[frame, "time_step"]), "vector"]
        move = t.add("moveBy", after=frame, offset=offset, duration=0)
        t.add("rotate", after=move if is_turning else None, rotation=offset, duration=0)
        return replace(t.tree(), id=1)

    def played(note):
        scene, seen = SmallScene(), []
        cubes = [scene.object(name) for name in "ABCD"]
        versions = [tree(1.0, False), tree(2.0, False), tree(2.0, True)]
        game = Game(scene, [Use(versions[0], each) for each in cubes], kind)
        for version in versions:
            game.edit([Use(version, each) for each in cubes])
            seen += [game.play(seed) for seed in range(2)]
            note()
        assert game.patches
        return seen

    expected, runs = played(lambda: None), [0]
    with eager_batches() as outcomes:
        assert played(lambda: runs.append(outcomes.count(True))) == expected
    assert len(set(runs)) == 4


def test_a_new_initial_value_counts_only_where_play_has_not_changed_the_variable():
    scene, t = SmallScene(), TreeWriter(variables=[VariableDeclaration("a", "float", 1)])
    t.add("setVariable", {"variable": "a"}, after=t.add("onClick"), value=7)
    cubes = [scene.object(name) for name in "AB"]
    game = Game(scene, [Use(tree, each) for tree in [t.tree()] for each in cubes])
    game.player.select(0)
    t.fields["variables"] = [VariableDeclaration(name, "float", 2) for name in "ab"]
    game.edit([Use(tree, each) for tree in [t.tree()] for each in cubes])
    values = [game.player.variables[name] for name in ("A.a", "B.a", "A.b", "B.b")]
    assert game.patches and values == [7, 2, 2, 2]


@pytest.mark.parametrize("edit", ["property", "object", "variable"])
def test_an_edit_that_needs_more_of_the_scene_or_of_other_trees_is_no_patch(edit):
    scene, t = SmallScene(), TreeWriter()
    cube, lid = scene.object("Cube"), scene.object("Lid")
    t.add("moveTo", after=(click := t.add("onClick")))
    game = Game(scene, [t.use(cube)])
    if edit == "property":
        t.add("setScale", after=click)
    elif edit == "object":
        t.nodes[-1] = replace(t.nodes[-1], inputs={"object": lid})
    else:
        t.fields["variables"] = [VariableDeclaration("score", "int", 0, Scope.SCENE)]
    assert plan_patch(game.compiled, [t.use(cube)], game.player.machine) is None

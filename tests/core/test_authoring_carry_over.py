"""An edit during play takes effect, and the game goes on."""

from dataclasses import replace

import flowgraph_core as fg
from flowgraph_core.authoring.carry_over import carry_over
from flowgraph_core.authoring.model import EventDeclaration, Socket, VariableDeclaration
from pytest import approx
from support.behaviours import SmallScene, TreeWriter, run
from support.graphs import logged


class Game:
    def __init__(self, scene, *uses):
        self.scene, self.compiled = scene, scene.compile(*uses)
        self.player = fg.Player(scene.asset(self.compiled))
        self.player.start()

    def edit(self, *uses):
        compiled = self.scene.compile(*uses)
        player = fg.Player(self.scene.asset(compiled))
        carry_over(self.player, self.compiled, player, compiled)
        self.player, self.compiled = player, compiled
        return player


def test_motion_timers_and_counts_go_on_while_all_indices_shift():
    scene, t, other = SmallScene(), TreeWriter(), TreeWriter()
    cube, lid = scene.object("Cube"), scene.object("Lid")
    count = t.add("counter", after=t.add("onClick"))
    move = t.add("moveTo", {"easing": "LINEAR"}, after=count, location=(1, 0, 0))
    wait = t.add("wait", after=move, duration=0.75)
    play = t.add("playAction", after=move, object=lid, action=scene.action(lid, 2))
    t.log("start", t.add("onStart"))
    game = Game(scene, t.use(cube))
    game.player.select(0)
    run(game.player, 0.5)
    for node in (move, wait, play):
        t.log(node.split()[0], [node, "done"], [count, "count"], "int")
    other.add("setColour", after=[other.add("toggle", after=other.add("onClick")), "on"])
    player = game.edit(other.use(scene.object("New")), t.use(cube))
    run(player, 0.3)
    assert player.get("/nodes/0/translation")[0] == approx(0.8)
    run(player, 1.3)
    assert (logged(player), player.time) == (["wait 1", "moveTo 1", "playAction 1"], approx(2.1))


def test_a_new_initial_value_counts_only_if_play_has_not_changed_the_variable():
    scene, t = (
        SmallScene(),
        TreeWriter(variables=[VariableDeclaration(n, "float", 1) for n in "ab"]),
    )
    t.add("setVariable", {"variable": "b"}, after=t.add("onStart"), value=7)
    game = Game(scene, t.use())
    t.fields["variables"] = [VariableDeclaration(name, "float", 2) for name in "ba"]
    assert [*game.edit(t.use()).variables] == [7, 2]


def test_the_work_of_a_deleted_node_ends_and_an_event_still_arrives():
    scene, t = (
        SmallScene(),
        TreeWriter(events=[EventDeclaration("Event", [Socket("x", "X", "int")])]),
    )
    cube, start = scene.object("Cube"), t.add("onStart")
    t.add("sendEvent", after=start, x=3)
    received = t.add("onEvent")
    t.log("", received, [received, "x"], "int")
    t.add("moveTo", after=start, location=(1, 0, 0))
    game = Game(scene, t.use(cube))
    t.nodes.pop()
    t.fields["events"] = [EventDeclaration("Event", [Socket(key, key, "int") for key in "wx"])]
    player = game.edit(t.use(cube))
    run(player, 0.5)
    assert (logged(player), player.get("/nodes/0/translation")) == (["3"], (0, 0, 0))


def test_a_reset_that_is_added_under_the_pointer_finds_the_authored_colour():
    scene, t = SmallScene(), TreeWriter()
    cube, hover = scene.object("Cube"), t.add("onHover")
    t.add("setColour", after=[hover, "enter"])
    game = Game(scene, t.use(cube))
    game.player.hover(0)
    t.add("resetColour", after=[hover, "leave"])
    player = game.edit(t.use(cube))
    player.hover(None)
    assert player.get("/materials/0/pbrMetallicRoughness/baseColorFactor") == (0.8, 0.8, 0.8, 1)


def test_a_colour_that_play_has_kept_is_still_the_one_to_go_back_to():
    scene, t = SmallScene(), TreeWriter()
    cube = scene.object("Cube")
    t.add("setColour", {"keep": True}, after=t.add("onStart"), colour=(1, 0, 0, 1))
    game = Game(scene, t.use(cube))
    t.add("resetColour", after=t.add("onClick"))
    player = game.edit(t.use(cube))
    player.select(0)
    assert player.get("/materials/0/pbrMetallicRoughness/baseColorFactor") == (1, 0, 0, 1)


def test_choosing_another_material_leaves_one_variant_showing():
    scene, t = SmallScene(), TreeWriter()
    cube = scene.object("Cube")
    t.add("switchMaterial", after=t.add("onClick"), material=scene.material("Red"))
    game = Game(scene, t.use(cube))
    game.player.select(0)
    t.nodes[-1] = replace(t.nodes[-1], inputs={"material": scene.material("Blue")})
    player = game.edit(t.use(cube))
    player.select(0)
    shown = [player.get(f"/nodes/{i}/extensions/KHR_node_visibility/visible") for i in (1, 2, 3)]
    assert shown == [False, False, True]

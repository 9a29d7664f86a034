"""Animations count as simultaneous only if the graph never plays one without the others."""

import pytest
from flowgraph_core.authoring.compiler import compile_behaviours
from flowgraph_core.authoring.simultaneous import simultaneous_animations
from support.behaviours import SmallScene, TreeWriter


def in_a_row(t, play):
    play(1, play(0, t.add("onClick")))


def side_by_side(t, play):
    click = t.add("onClick")
    play(0, click), play(1, click)


def each_at_the_start(t, play):
    play(0, t.add("onStart")), play(1, t.add("onStart"))


def each_on_a_click(t, play):
    play(0, t.add("onClick")), play(1, t.add("onClick"))


def one_after_the_other(t, play):
    play(1, [play(0, t.add("onClick")), "done"])


def at_two_speeds(t, play):
    play(1, play(0, t.add("onClick")), speed=2.0)


def one_in_a_loop(t, play):
    play(1, play(0, t.add("onClick")), {"loop": True})


def one_also_alone(t, play):
    in_a_row(t, play), play(0, t.add("onStart"))


def one_entered_twice(t, play):
    t.link(t.add("onStart"), "out", play(1, play(0, t.add("onClick"))), "in")


TOGETHER = [in_a_row, side_by_side, each_at_the_start, each_on_a_click]
APART = [one_after_the_other, at_two_speeds, one_in_a_loop, one_also_alone, one_entered_twice]


@pytest.mark.parametrize("write", TOGETHER + APART)
def test_simultaneous_animations(write):
    scene, t = SmallScene(), TreeWriter()
    cube = scene.object("Cube")
    actions = [scene.action(cube, 1), scene.action(scene.object("Ball"), 2)]

    def play(number, after, settings=None, **inputs):
        return t.add("playAction", settings, after=after, action=actions[number], **inputs)

    write(t, play)
    groups = simultaneous_animations(compile_behaviours([t.use(cube)], scene).graph)
    expected = [["/animations/0", "/animations/1"]] if write in TOGETHER else []
    assert [sorted(each.pointers) for each in groups] == expected

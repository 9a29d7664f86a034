"""Levels, kept objects, attachments, the camera and the widgets of a Flowlab game."""

import flowgraph_core as fg
import pytest
from flowgraph_core.formats.flowlab.screen import AlertWidget
from flowgraph_core.formats.flowlab.shown_screen import screen_of
from hypothesis import given, settings
from hypothesis import strategies as st
from support.flowlab import (
    FLOWLAB,
    Sheet,
    document,
    floor,
    load,
    log,
    place,
    play,
    sending,
    tap,
    tick,
    type_,
)

VISIBLE = "/nodes/{}/extensions/KHR_node_visibility/visible"
RESETS = ("on level start", "keep on restart", "keep between levels")


def director():
    """N, P and R load the next, the previous and the same level. G restarts the game."""
    s = Sheet()
    for key, pick in {"N": "next level", "P": "previous level", "R": "restart current"}.items():
        s.key(key) >> s.add("LoadLevel", pickLevel=pick)
    s.key("G") >> s.add("RestartGame")
    return type_("Director", s, (50, 50))


def game(*types, levels, parents=(), **more):
    root = document(*types, director())
    root["extensions"][FLOWLAB] |= {"levels": [{"nodes": each} for each in levels], **more}
    for parent, child in parents:
        root["nodes"][parent]["children"] = [child]
        root["scenes"][0]["nodes"].remove(child)
    return tick(fg.Player(load(root)))


def press(player, letters):
    for letter in letters:
        tick(tap(player, letter))
    return player


def shown(player, count):
    return [node for node in range(count) if player.get(VISIBLE.format(node))]


def spawned(player):
    return [each.translation[:2] for each in player.state.tables["flowlab/spawned"].values()]


def walker(**once):
    """W moves it a cell, and X destroys it."""
    s = Sheet()
    s.log(s.add("Once", **once), "once")
    s.number(s.key("W"), 32) >> s.add("Position")["+x"]
    s.key("X") >> s.add("Destroyer")
    return s


def test_a_level_has_its_own_objects_and_those_of_no_level():
    types = [type_(name, walker(), (0, 3 * i)) for i, name in enumerate("ABCD")]
    player = game(*types, levels=[[0], [1]], templates=[3])
    assert (shown(player, 4), log(player)) == ([0, 2], "once once")
    assert not player.get("/nodes/1/extensions/KHR_node_selectability/selectable")
    assert shown(press(player, "N"), 4) == [1, 2]
    assert shown(press(player, "N"), 4) == [1, 2]
    assert [each.code for each in player.unhandled] == ["no-such-level"]
    assert shown(press(player, "P"), 4) == [0, 2]


@pytest.mark.parametrize(
    ("pick", "passed", "reached"),
    [
        ("next level", "", 2),
        ("restart current", "3 ", 1),
        ("use input value", "", 3),
        ("selected level", "3 ", 2),
    ],
)
def test_load_level_passes_go_on_only_for_a_restart_or_a_selected_level(pick, passed, reached):
    s = Sheet()
    node = s.add("LoadLevel", pickLevel=pick, level=2)
    s.log(s.number(s.key("L"), 3) >> node["go"])
    s.log((s.key("Q") >> node["get"])["get"])
    player = game(type_("A", s, (0, 0)), levels=[[], [], []])
    assert log(press(player, "LQ")) == f"{passed}{reached}"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(RESETS), st.text("WXNPRG", max_size=10))
def test_an_object_outlasts_the_loads_that_its_reset_names(reset, keys):
    player = game(type_("A", walker(), (0, 0), reset=reset), levels=[[0], []])
    number, x, is_made = 1, 0, True
    for key in keys:
        wanted = {"N": number + 1, "P": number - 1, "R": number, "G": 1}.get(key)
        if key in "WX":
            x = None if key == "X" or x is None else x + 1
        elif wanted in (1, 2):
            is_kept = key != "G" and RESETS.index(reset) >= (1 if key == "R" else 2)
            if not (is_kept and is_made):
                x, is_made = (0, True) if wanted == 1 else (None, False)
            number = wanted
        press(player, key)
        assert (place(player)[0] if shown(player, 1) else None) == x


@pytest.mark.parametrize(("again", "times"), [(False, 1), (True, 3)])
def test_a_kept_objects_once_fires_again_only_if_it_is_reset(again, times):
    kept = type_("A", walker(resetOnLevelStart=again), (0, 0), reset=RESETS[2])
    player = press(game(kept, levels=[[0], []]), "RN")
    assert len(player.variables["log"]) == times
    assert len(press(player, "G").variables["log"]) == times + 1


def test_a_kept_object_keeps_its_speed_timer_child_and_attachment():
    s = sending("Velocity", "x", 32 / 27)
    s.add("Once") >> s.add("Attacher", objectType="Hat", offsetY=-32)
    s.log(s.add("Timer", v=3), "rang")
    types = type_("A", s, (0, 0), reset=RESETS[2]), type_("Child", None, (0, -2))
    player = game(*types, type_("Hat", None, (9, 9)), levels=[[0, 1], []], parents=[(0, 1)])
    tick(press(player, "N"), 56)
    assert (log(player), shown(player, 2)) == ("", [0, 1])
    assert log(tick(player)) == "rang"
    assert place(player)[0] == pytest.approx(59 / 60, abs=1e-3)
    assert spawned(player) == [pytest.approx((place(player)[0], 1))]


@pytest.mark.parametrize(("reset", "heard"), [(RESETS[0], ""), (RESETS[2], "failed")])
def test_only_a_kept_object_gets_a_result_that_was_due(reset, heard):
    s = Sheet()
    s.log((s.key("N") >> s.add("FetchUrl", load=True))["fail"], "failed")
    assert log(press(game(type_("A", s, (0, 0), reset=reset), levels=[[], []]), "N")) == heard


def test_each_level_may_have_its_own_gravity():
    root = document(type_("A", Sheet(), (0, 0), body={"movable": True}), director())
    root["extensions"][FLOWLAB]["levels"] = [{}, {"physics": {"gravityY": 45}}]
    player = tick(fg.Player(load(root)), 10)
    assert place(player)[1] == 0 > place(tick(press(player, "N"), 10))[1]


def wearing(hat, *more, **fields):
    s = Sheet()
    attacher = s.add("Attacher", objectType="Hat", offsetX=32, **fields)
    s.log(s.key("A") >> attacher["on"], "on")
    s.key("O") >> attacher["off"]
    s.number(s.key("Y"), 64) >> attacher["y"]
    s.number(s.key("T"), 90) >> s.add("Rotation")["add"]
    s.number(s.key("S"), 200) >> s.add("Size")["%"]
    s.key("M") >> s.add("Message", message="hello", target="all attached")
    s.key("X") >> s.add("Destroyer")
    root = document(type_("A", s, (0, 0)), *more, type_("Hat", hat, (9, 9)))
    root["extensions"][FLOWLAB]["templates"] = [len(root["nodes"]) - 1]
    return tick(fg.Player(load(root)))


def test_an_attachment_is_made_once_keeps_an_early_offset_and_goes_with_its_parent():
    player = press(wearing(None), "YAA")
    assert (log(player), spawned(player)) == ("on", [(1, -2)])
    assert spawned(press(player, "O")) == []
    assert spawned(press(player, "AX")) == []


@pytest.mark.parametrize(("follows", "at", "size"), [(True, (0, -2), 2), (False, (1, 0), 1)])
def test_an_attachment_may_turn_and_scale_with_its_parent(follows, at, size):
    player = press(wearing(None, rotateAndScale=follows), "ATS")
    [hat] = player.state.tables["flowlab/spawned"].values()
    assert hat.translation[:2] == pytest.approx(at) and hat.scale[:2] == (size, size)
    assert (abs(hat.rotation[2]) > 0.7) == follows


def test_an_attachment_evaluates_with_its_parent_hears_it_and_is_not_detected():
    hat, other = Sheet(), Sheet()
    hat.log(hat.key("E"), "hat")
    hat.log(hat.add("Mailbox", message="hello"), "heard")
    other.log(other.key("E"), "other")
    other.log(other.add("Collision"), "touched")
    near = other.key("E") >> other.add("Proximity", objectType="Hat")["check"]
    other.log(near["miss"], "missed")
    player = wearing(hat, type_("B", other, (1.5, 0)))
    assert log(press(player, "AEM")) == "on hat other missed heard"


def test_attachments_share_the_limit_on_a_chains_depth():
    s = Sheet()
    s.add("Once") >> s.add("Attacher", objectType="Object")
    player = play(s, frames=1)
    assert len(spawned(player)) == 500
    assert [each.code for each in player.unhandled] == ["chain-depth"]


def test_the_camera_scrolls_after_physics_and_before_any_trigger():
    s = sending("Velocity", "x", 60)
    s.log(s.add("Always", x=-100), "always")
    s.log(s.add("Camera", autoscrollY=False, left=0, right=17)["set x"])
    player = play(type_("A", s, (8, 0)), frames=3)
    assert log(player) == "always 27 always 32 always always"
    assert screen_of(player.state).camera.centre == (9, -6)


def test_the_cameras_inputs_send_its_place_and_a_load_resets_it():
    s = Sheet()
    camera = s.add("Camera", autoscrollX=False, autoscrollY=False)
    for key, port, value in zip(
        "ABCZT", ("set x", "move x", "move x", "zoom", "rotate"), (64, 5, 32, 1e6, 90), strict=True
    ):
        s.number(s.key(key), value) >> camera[port]
    for port in ("set x", "move x", "zoom"):
        s.log(camera[port])
    player = press(game(type_("A", s, (0, 0)), levels=[[]], screen=[10, 5]), "ABCZT")
    view = screen_of(player.state).camera
    assert log(player) == "64 69 96 1000000"
    assert (view.centre, view.size, view.angle) == ((8, -2.5), (0.1, 0.05), 90)
    assert screen_of(press(player, "R").state).camera.centre == (5, -2.5)


def test_in_view_asks_the_games_own_camera():
    s, far = Sheet(), Sheet()
    s.number(s.key("A"), 320) >> s.add("Camera", autoscrollX=False, autoscrollY=False)["set x"]
    far.log(far.add("InView")["in"], "in")
    player = play(type_("A", s, (0, 0)), type_("B", far, (20, -3)), frames=2)
    assert log(player) == "" and log(press(player, "A")) == "in"


def widgets(player):
    screen = screen_of(player.state)
    return [each for each, _ in screen.widgets] if screen else []


def test_a_label_and_a_bar_show_from_the_first_frame_and_go_with_their_object():
    s = Sheet()
    label, bar = s.add("Label", text="Hi"), s.add("Bar", currentValue=2, maxValue=8)
    for port in (label["text"], label["r"], bar):
        s.number(s.key("A"), 51) >> port
    s.log(label["r"])
    s.key("X") >> s.add("Destroyer")
    player = play(s, player=fg.Debugger)
    before = player.snapshot()
    assert [each[0] for each in widgets(player)] == ["Hi", 0.25]
    assert [each[0] for each in widgets(press(player, "A"))] == ["51", 1]
    assert (widgets(player)[0].colour, log(player)) == ((0.2, 1, 1), "51")
    assert widgets(press(player, "X")) == []
    player.restore(before)
    assert [each[0] for each in widgets(player)] == ["Hi", 0.25]


def test_an_attached_label_of_a_spawned_object_follows_it():
    s, tag = Sheet(), sending("Alpha", "%", 50)
    s.key("A") >> s.add("Spawn", objectType="Tag", spawnX=64, spawnY=32)["spawn"]
    tag.add("Label", text="Hi", attachToObject=True, inputCount=4, outputCount=4)
    player = game(type_("A", s, (0, 0)), type_("Tag", tag, (5, 5)), levels=[], templates=[1])
    [(_, anchor)] = screen_of(tap(player, "A").state).widgets
    assert (anchor.position, anchor.alpha) == ((2, -1), 0.5)


def test_an_alert_sends_what_showed_or_hid_it_also_during_a_pause():
    s = Sheet()
    alert = s.add("Alert", title="Hi")
    s.number(s.key("H"), 2) >> alert["hide"]
    s.number(s.key("S"), 7) >> alert["show"]
    s.key("P") >> s.add("PauseGame")["pause"]
    s.log(alert)
    player = press(play(type_("A", s, (0, 0)), floor(5, 6)), "SHSP")
    assert widgets(player) == [AlertWidget("Hi", "", "OK")]
    for _ in range(2):
        player.send("closeAlert")
    assert (log(tick(player)), widgets(player)) == ("2 7", [])

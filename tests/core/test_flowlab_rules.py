"""Flowlab's rules of order and time."""

import flowgraph_core as fg
import pytest
from flowgraph_core.formats.flowlab import limits
from flowgraph_core.formats.flowlab.identity import RESTART
from flowgraph_core.formats.flowlab.poses import spawned
from support.flowlab import Sheet, level, log, play, tap, tick, timeline, type_


def test_a_value_travels_with_its_signal_depth_first():
    s = Sheet()
    seven = s.number(s.add("Once"), 7)
    s.log(s.number(s.log(seven), 8))
    s.log(seven)
    assert log(play(s)) == "7 8 7"


def test_fan_out_runs_top_to_bottom_whatever_the_order_of_links():
    s = Sheet()
    once = s.add("Once")
    for word, y in (("low", 900), ("high", -50), ("middle", 10)):
        s.log(once, word, y=y)
    assert log(play(s)) == "high middle low"


def test_fan_out_to_one_node_runs_by_port():
    s = Sheet()
    five, double = s.number(s.add("Once"), 5), s.add("Expression", expression="A*2")
    five >> double["eval"]
    five >> double["A"]
    s.log(double)
    assert log(play(s)) == "10"


def test_triggers_fire_by_x_and_then_y():
    s = Sheet()
    for word, x, y in (("c", 9, -99), ("b", 1, 5), ("a", 1, 4)):
        s.log(s.add("Once", x=x, y=y), word)
    assert log(play(s)) == "a b c"


@pytest.mark.parametrize(("version", "order"), [(2, "a b outer"), (None, "a outer b")])
def test_a_bundle_is_a_block_unless_it_is_an_older_one(version, order):
    s = Sheet()
    s.log(s.add("Once", x=50), "outer")
    bundle = s.add("Bundle", x=10, v=version)
    s.log(s.add("Once", bundle, x=900), "b")
    s.log(s.add("Once", s.add("Bundle", bundle, x=20, v=version), x=30), "a")
    assert log(play(s)) == order


def test_a_parents_triggers_and_mailboxes_come_first():
    parent, child = Sheet(), Sheet()
    parent.log(parent.add("Once", x=999), "parent")
    parent.log(parent.add("Mailbox", message="m", x=999), "parent-mail")
    child.log(child.add("Once"), "child") >> child.add("Message", message="m")
    child.log(child.add("Mailbox", message="m", x=5), "second-mail")
    child.log(child.add("Mailbox", message="m", x=4), "first-mail")
    player = play(type_("Child", child, (0, 0), parent=1), type_("Parent", parent))
    assert log(player) == "parent child parent-mail first-mail second-mail"


def test_state_is_kept_for_each_instance():
    s = Sheet()
    s.log(s.add("MouseClick") >> s.add("Number")["+"])
    player = play(type_("Button", s, (0, 0), (3, 0)))
    for node in (0, 0, 1, 0):
        player.select(node)
        player.tick()
    assert log(player) == "1 2 1 3"


def test_a_message_is_delivered_at_once_and_the_sender_keeps_its_instance():
    s, other = Sheet(), Sheet()
    send = s.add("Message", message="ask", target="chosen object", objectType="Other")
    s.log(s.number(s.add("Once"), 4) >> send, "done") >> s.add("Position")["+y"]
    s.log(s.add("Mailbox", message="answer"))
    asked = other.add("Mailbox", message="ask")
    other.log(asked)
    asked >> other.add("Position")["+x"] >> other.add("Message", message="answer", target="reply")
    player = play(type_("Asker", s, (0, 0)), type_("Other", other, (1, 0), (2, 0)))
    assert log(player) == "4 36 4 68 done"
    assert player.get("/nodes/0/translation") == (0, 0, 0)


@pytest.mark.parametrize(("step", "frames"), [(1 / 60, [30, 60]), (1 / 30, [15, 30])])
def test_a_timer_counts_tenths_at_either_rate(step, frames):
    s = Sheet()
    timer = s.add("Timer", delay=5, count=2, v=3)
    s.log(timer, "out")
    s.log(timer["done"], "done")
    assert timeline(play(s), 200, step) == dict(zip(frames, ["out", "out done"], strict=True))


def test_a_repeating_timer_carries_its_overshoot():
    s = Sheet()
    s.log(s.add("Timer", delay=0.25, count=0, v=3))
    assert [*timeline(play(s), 9)] == [2, 3, 5, 6, 8, 9]


def test_a_linked_timer_waits_for_start_and_ignores_it_while_running():
    s = Sheet()
    timer = s.add("Timer", delay=1, v=3)
    s.key("A") >> timer["start"]
    s.log(timer)
    player = tap(tap(play(s, frames=20), "A"), "A")
    assert timeline(player, 30) == {27: "1"}


def test_an_unlinked_timer_starts_again_in_the_frame_after_a_reset():
    s = Sheet()
    timer = s.add("Timer", delay=1, v=3, x=50)
    s.key("A") >> timer["reset"]
    s.log(timer)
    assert timeline(tap(play(s, frames=3), "A"), 30) == {11: "1"}


def test_an_old_timer_has_start_first_and_delay_last():
    s = Sheet()
    timer, once = s.add("Timer", version=2, outputCount=1), s.add("Once")
    s.number(once, 2) >> timer[2]
    once >> timer[0]
    s.log(timer)
    assert timeline(play(s), 70) == {12: "1"}


@pytest.mark.parametrize(
    ("fields", "step", "widest"),
    [
        ({"v": 2}, 1 / 60, 2),
        ({"v": 2}, 1 / 30, 1),
        ({"v": 1}, 1 / 60, 0),
        ({"slack": 70}, 1 / 60, 4),
    ],
)
def test_a_gates_inputs_are_simultaneous_within_its_slack(fields, step, widest):
    for gap, expected in ((widest, "1"), (widest + 1, "")):
        s = Sheet()
        gate = s.add("LogicGate", gateType="AND", **fields)
        s.add("Once") >> gate["a"]
        s.add("Timer", delay=gap * step * 10, v=3) >> gate["b"]
        s.log(gate)
        assert log(play(s, frames=9, step=step)) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    {
        "AND": "---+",
        "OR": "-+++",
        "NAND": "+++-",
        "NOR": "+---",
        "XOR": "-++-",
        "XNOR": "+--+",
    }.items(),
)
def test_the_rules_of_gates_with_inputs_truncated(rule, expected):
    found = ""
    for a, b in ((0.9, -0.9), (1, 0), (0, -1), (2, 1)):
        s = Sheet()
        gate, once = s.add("LogicGate", gateType=rule, x=99), s.add("Once")
        s.number(once, a) >> gate["a"]
        s.number(once, b) >> gate["b"]
        s.log(gate)
        found += "+" if log(play(s)) else "-"
    assert found == expected


def test_asynchronous_outputs_open_a_later_frame():
    s = Sheet()
    sound, fetch = s.add("Sound", sound="ping"), s.add("FetchUrl", load=True)
    s.add("Once") >> sound >> fetch
    s.log(sound["done"], "done")
    s.log(fetch["fail"], "fail")
    s.log(fetch["out"], "out")
    s.log(s.add("Always", x=-99), "frame")
    player = play(s, frames=2)
    assert log(player) == "frame done fail frame frame"
    assert player.outbox.drain() == [fg.Sound(0, sound.index, "ping", "play")]


def test_pause_stops_physics_and_timers_but_not_clicks_results_or_exempt_types():
    s, menu = Sheet(), Sheet()
    s.number(s.add("Once"), 1) >> s.add("Velocity")
    s.log(s.add("Timer", delay=2, v=3), "timer")
    s.log(s.add("MouseClick"), "click")
    s.log((s.key("P") >> s.add("PauseGame") >> s.add("Sound"))["done"], "result")
    menu.key("G") >> menu.add("PauseGame")["play"]
    menu.log(menu.add("Timer", delay=2, v=3), "exempt")
    player = tap(play(type_("A", s, (0, 0)), type_("B", menu, (5, 0), runsWhilePaused=True)), "P")
    place = player.get("/nodes/0/translation")
    player.select(0)
    assert timeline(player, 19) == {2: "result click", 12: "exempt"}
    assert tap(player, "G").get("/nodes/0/translation") == place
    assert timeline(player, 30) == {32: "timer"}
    assert player.get("/nodes/0/translation") > place


def test_pause_game_can_exempt_its_own_type():
    s = Sheet()
    s.add("Once") >> s.add("PauseGame", exempt=True)
    s.log(s.add("Always"))
    assert log(play(s, frames=2)) == "1 1 1"


def test_keys_fire_on_their_frame_and_repeat_by_their_delay():
    s = Sheet()
    key = s.key("A", repeats=True, delay=2)
    s.log(key, "down")
    s.log(key["up"], "up")
    s.log(s.add("Keyboard", keyCode=-1))
    player = play(s)
    player.key_down("KeyA")
    player.key_down("KeyA", repeat=True)
    assert timeline(player, 8) == {1: "down a", 4: "down", 7: "down"}
    player.key_up("KeyA")
    assert timeline(player, 8) == {9: "up"}


def test_a_loop_is_cut_at_the_chain_depth_with_one_warning_and_the_frame_goes_on():
    s = Sheet()
    count = s.add("GlobalVariable", tag="count")
    s.add("Always") >> count["+"] >> count["+"]
    s.add("Always") >> s.add("Message", message="m")
    s.add("Mailbox", message="m") >> s.add("Message", message="m")
    s.log(s.add("Always"), "on")
    player = play(s, frames=1)
    assert [(each.code, each.location[-7:]) for each in player.unhandled] == [
        ("chain-depth", "nodes/0")
    ]
    assert log(player) == "on on"
    assert not player.stopped


def test_the_budget_drops_the_rest_of_a_frame_with_one_warning(monkeypatch):
    monkeypatch.setattr(limits, "EVALUATIONS_PER_FRAME", 1000)
    s = Sheet()
    s.key("A") >> s.add("Repeater", count=1e300)["in"] >> s.add("GlobalVariable", tag="n")["+"]
    s.log(s.add("Always"), "on")
    player = tick(tap(tap(play(s), "A"), "A"))
    assert [each.code for each in player.unhandled] == ["frame-budget"]
    assert (log(player), player.variables["n"], player.stopped) == ("on on", 998, None)


def test_a_loop_that_forks_ends_at_the_real_budget():
    s = Sheet()
    a, b = s.add("ToNumber"), s.add("ToNumber")
    s.add("Once") >> a >> a >> b >> a
    player = play(s, frames=1)
    assert (len(player.unhandled), player.stopped) == (1, None)


def test_a_restart_begins_the_level_again_and_globals_outlast_it():
    s, shot = Sheet(), Sheet()
    once = s.add("Once")
    once >> s.add("GlobalVariable", tag="kept", v=2)["+"]
    once >> s.add("GlobalVariable", tag="old", v=1)["+"]
    s.log(once >> s.add("Number")["+"])
    s.key("A") >> s.add("Position") >> s.add("Spawn", objectType="Shot")["spawn"]
    s.key("A") >> s.add("Destroyer") >> s.add("PauseGame")
    player = fg.Player(level(type_("Ship", s, (0, 0)), type_("Shot", shot, (9, 9))))
    player.set("/nodes/0/translation", (2, 3, 4))
    visible = "/nodes/0/extensions/KHR_node_visibility/visible"
    assert not tick(tap(player, "A")).get(visible)
    assert len([*spawned(player.state)]) == 1
    player.send(RESTART)
    player.tick()
    assert (player.variables["kept"], player.variables["old"], log(player)) == (2, 1, "1 1")
    assert (player.get(visible), player.get("/nodes/0/translation")) == (True, (2, 3, 4))
    assert not [*spawned(player.state)]

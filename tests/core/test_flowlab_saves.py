"""Values and games that are saved from one run to the next, and the example that has them."""

import json
import os
import shutil
from itertools import pairwise

import flowgraph_core as fg
import pytest
from blenders import PROJECT
from flowgraph_core.cli import main
from flowgraph_core.formats.flowlab.shown_screen import screen_of
from flowgraph_core.formats.saves_file import SavesFile
from flowgraph_core.runtime.outbox import SavedValue
from flowgraph_core.scenario import open_scenario, read_scenario, write_scenario
from hypothesis import given, settings
from hypothesis import strategies as st
from support.flowlab import NUMBER_LIST, Sheet, floor, level, log, place, tap, tick, type_

EXAMPLE = PROJECT / "examples" / "coin_run.gltf"
SCENARIO = EXAMPLE.with_suffix(".scenario.json")


def started(asset, saved=()):
    player = fg.Player(asset)
    for each in saved:
        player.give(player.inputs.saved(each.name, each.value))
    return tick(player)


def saved_by(player):
    return [each for each in player.outbox.drain() if isinstance(each, SavedValue)]


@pytest.fixture
def counter(tmp_path):
    """A file whose each run adds 1 to a saved value."""
    s = Sheet()
    read = s.add("Once") >> s.add("SaveValue", storageKey="runs")["read"]
    more = read >> s.add("Number", startVal=1)["+"]
    s.log(more >> s.add("SaveValue", storageKey="runs")["save"])
    (path := tmp_path / "counter.json").write_text(json.dumps(s.payload))
    return path


def run(path, saves):
    return main(["run", str(path), "--seconds", "0", "--saves", str(saves)])


def test_run_keeps_values_in_the_named_file_with_those_of_other_games(counter, tmp_path):
    saves = tmp_path / "new" / "saves.json"
    assert run(counter, saves) == 0
    SavesFile(saves).write(SavedValue(0, 0, "names", ("Zoë", "\ud800")))
    assert run(counter, saves) == 0
    wanted = {"names": ["Zoë", "\ud800"], "runs": 2}
    assert json.loads(saves.read_text()) == {"format": 1, "savedValues": wanted}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"format": 1, "savedVal', "JSON"),
        ('{"format": 2}', "reads up to 1"),
        ("[]", '"savedValues" is expected'),
        ('{"format": 1, "savedValues": {"runs": [[1]]}}', '"runs" is a number, a text or a list'),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(counter, tmp_path, capsys, text, words):
    (saves := tmp_path / "saves.json").write_text(text)
    assert run(counter, saves) == 1
    said = "".join(capsys.readouterr())
    assert words in said and "saves.json" in said and saves.read_text() == text


def test_a_write_that_fails_leaves_the_old_values(counter, tmp_path, monkeypatch):
    def fail(_file):
        raise OSError(28, "No space left on device")

    run(counter, saves := tmp_path / "saves.json")
    monkeypatch.setattr(os, "fsync", fail)
    assert run(counter, saves) == 1
    assert SavesFile(saves).read() == {"runs": 1} and len([*tmp_path.iterdir()]) == 2


def test_a_scenario_records_what_was_read_and_a_replay_saves_nothing_again(counter):
    asset = fg.load(counter)
    player = fg.Player(asset)
    player.give(player.inputs.saved("runs", 4))
    before = player.snapshot()
    assert [str(each) for each in saved_by(tick(player))] == ["saved runs = 5"]
    journal = read_scenario(json.loads(write_scenario(player))).journal(player.inputs)
    (again := fg.Player(asset, journal=journal)).replay(1)
    assert log(again) == "5"
    player.restore(before)
    player.replay(1)
    assert saved_by(player) == []


def saving_game(force=3):
    """S saves, L loads, D deletes and A lists. All else keeps a different kind of state."""
    s, shot = Sheet(), Sheet()
    slots = s.add("GameSave")
    for key, port in {"S": "save", "L": "load", "D": "delete", "A": "list"}.items():
        s.number(s.key(key, x=900), 0 if key == "S" else 1) >> slots[port]
    s.log(slots["all"])
    beat = s.add("Timer", v=3, delay=1, count=0)
    count = beat >> s.add("Number")["+"]
    count >> s.add("Label")["text"]
    shared = s.add("GlobalVariable", tag="beats", dataType=NUMBER_LIST, v=2)
    own = s.add("NumberList")
    s.add("Once") >> shared["get"] >> own["set"]
    count >> own["push"]
    s.number(s.key("J"), 8) >> s.add("Impulse")["y"]
    s.key("E") >> s.add("Emit", objectType="Shot", force=force, angle=-60, expire=8)["emit"]
    s.key("H") >> s.add("Attacher", objectType="Shot", offsetY=-20)
    s.key("W") >> s.add("PhysicsJoint", objectType="Wheel", jointType="string", offsetY=-64)
    s.add("Camera")
    shot.number(shot.add("Once"), 50) >> shot.add("Size")
    hero = type_("Hero", s, (0, 1), body={"shape": "capsule"})
    others = type_("Shot", shot, (-4, 1), body={"solid": False}), type_("Wheel", None, (4, 1))
    return level(hero, *others, floor(-5, 6), gravityY=45)


def picture(player):
    poses = [each.translation for each in player.state.tables["flowlab/spawned"].values()]
    texts = [each.text for each, _ in screen_of(player.state).widgets]
    numbers = [*place(player), *(n for each in poses for n in each)]
    return tuple(player.variables["beats"]), texts, numbers


GAME = saving_game()


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.text("JEHW.", max_size=6), st.integers(0, 9))
def test_a_game_that_a_later_run_loads_goes_on_as_the_saved_one_did(keys, wait):
    first = started(GAME)
    for key in keys:
        tick(first if key == "." else tap(first, key), 3)
    saved = saved_by(tap(tick(first, wait), "S"))
    second = tap(tick(started(GAME, saved), 40), "L")
    tick(second)
    for _ in range(2):
        (*exact, near), (*other, numbers) = picture(tick(first, 9)), picture(tick(second, 9))
        assert exact == other and near == pytest.approx(numbers, abs=0.05)
    assert not second.unhandled


def test_slots_are_clamped_listed_and_deleted():
    player = tap(started(GAME), "S")
    [saved] = saved_by(player)
    assert (saved.name, str(saved)) == ("#slot 1", "saved #slot 1")
    assert log(tap(player, "A")) == ",".join(["946684800", *"0" * 99])
    assert [each.value for each in saved_by(tap(player, "D"))] == [None]


def test_a_damaged_save_or_one_of_another_game_counts_as_empty():
    [saved] = saved_by(tap(tick(tap(started(GAME), "J"), 10), "S"))
    for asset, text in ((saving_game(force=4), saved.value), (GAME, saved.value[:-9]), (GAME, 3)):
        player = tap(started(asset, [saved._replace(value=text)]), "L")
        assert place(tick(player))[1] < 1.1
        assert [each.code for each in player.unhandled] == ["stale-save"]


def test_the_example_replays_the_same_from_either_side_of_each_load():
    asset = fg.load(EXAMPLE)
    player = fg.Player(asset, journal=open_scenario(SCENARIO).journal(fg.Player(asset).inputs))
    stops = []
    for frame in (200, 400, 600, 660):
        player.replay(frame)
        stops.append((frame, player.snapshot(), screen_of(player.state), repr(player.state.slots)))
    for (_, snapshot, screen, _), (frame, _, *later) in reversed([*pairwise(stops)]):
        player.restore(snapshot)
        assert screen_of(player.state) == screen
        player.replay(frame)
        assert [screen_of(player.state), repr(player.state.slots)] == later


def test_the_example_passes_check_which_saves_nothing(tmp_path, capsys):
    for each in (EXAMPLE, SCENARIO):
        shutil.copy(each, tmp_path)
    assert main(["check", str(tmp_path), "--format", "json"]) == 0
    report = capsys.readouterr().out
    assert '"warning"' not in report and SCENARIO.name in report
    assert len([*tmp_path.iterdir()]) == 2

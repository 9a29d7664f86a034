"""The user's choices of what a Flowlab node is."""

import copy
import json
import re

import flowgraph_core as fg
import pytest
from blenders import PROJECT
from flowgraph_core.cli import main
from flowgraph_core.formats.flowlab.choices import choices_json, choosable, read_choices
from flowgraph_core.formats.flowlab.node_choice import NodeChoice
from flowgraph_core.formats.flowlab.setting_parsers import options_of
from hypothesis import given, settings
from hypothesis import strategies as st
from support.flowlab import FLOWLAB, KINDS, Sheet, document, load, log, tick, type_

SENDER, INBOX = "logic.components.Sender", "logic.triggers.Inbox"
CHOICES = {
    SENDER: {
        "behaviour": "Message",
        "settings": {"message": {"key": "msg"}, "target": {"key": "to", "meanings": {"7": "self"}}},
    },
    INBOX: {"behaviour": "Mailbox", "settings": {"message": {"key": "msg", "value": "b"}}},
}


def post():
    s = Sheet()
    once = s.add("Once")
    for name in "ab":
        once >> s.add("Message", behaviorType=SENDER, msg=name, to=7, other=True)
    s.log(s.add("Mailbox", behaviorType=INBOX, msg="a"), "first")
    s.log(s.add("Mailbox", behaviorType=INBOX), "second")
    return s


def chosen(sheet, types, **more):
    root = document(type_("A", sheet, (0, 0)))
    root["extensions"][FLOWLAB]["choices"] = {"format": 1, "types": types, **more}
    return load(root)


def test_a_choice_holds_for_every_node_of_its_type_with_that_nodes_own_values():
    asset = chosen(post(), CHOICES)
    assert (asset.diagnostics, log(tick(fg.Player(asset)))) == ([], "first second")


def test_a_value_without_a_meaning_disables_its_node_and_points_at_its_key():
    s = post()
    s.nodes[1]["to"] = 8
    asset = chosen(s, CHOICES)
    (found,) = asset.diagnostics
    assert (found.code, found.location[-11:]) == ("bad-setting", "/nodes/1/to")
    assert log(tick(fg.Player(asset))) == "second"


def test_a_guess_can_be_turned_off_and_a_known_type_given_its_keys():
    s = Sheet()
    s.log(s.add("Always"), "always")
    s.log(s.number(s.add("Once"), 1.2, roundMode=9))
    meant = {"roundMode": {"key": "roundMode", "meanings": {"9": "up"}}}
    types = {
        "logic.guess.Always": {"behaviour": None},
        "logic.logic.Value": {"behaviour": "Number", "settings": meant},
    }
    asset = chosen(s, types)
    assert (asset.diagnostics, log(tick(fg.Player(asset)))) == ([], "2")


@pytest.mark.parametrize(("inputs", "outputs"), [(0, 0), (1, 1), (12, 12), (None, None)])
def test_any_behaviour_can_be_chosen_for_a_node_with_any_ports(inputs, outputs):
    s, types = Sheet(), {}
    once = s.add("Once")
    for name in choosable():
        types[f"logic.q.{len(types)}"] = {"behaviour": name}
        node = s.add(name, behaviorType=[*types][-1], inputCount=inputs, outputCount=outputs)
        for port in range(len(node.ports[0]) if inputs is None else inputs):
            once >> node[port]
    player = tick(fg.Player(chosen(s, types)), 3)
    assert not player.stopped and all(each.supported for each in player.graph.nodes)


@pytest.mark.parametrize(
    ("types", "more", "code", "location"),
    [
        ({}, {"format": 2}, "stored-format", "/format"),
        ({}, {"format": None}, "bad-choice", "/format"),
        ({}, {"type": {}}, "bad-choice", "/type"),
        ([], {}, "bad-choice", "/types"),
        ({"a/b": {"behaviour": "Nothing"}}, {}, "bad-choice", "/types/a~1b/behaviour"),
        ({"a": {"behaviour": ["Flip"]}}, {}, "bad-choice", "/types/a/behaviour"),
        ({"a": {"behaviour": "Bundle"}}, {}, "bad-choice", "/types/a/behaviour"),
        ({"a": {}}, {}, "bad-choice", "/types/a/behaviour"),
        ({"logic.NodeGroup": {"behaviour": "Flip"}}, {}, "bad-choice", "/logic.NodeGroup"),
        ({"logic.logic.Value": {"behaviour": "Flip"}}, {}, "bad-choice", "/behaviour"),
        ({"a": {"behaviour": "Flip", "settings": {"x": {}}}}, {}, "bad-choice", "/settings/x"),
        ({"a": {"behaviour": "Random", "settings": {"min": 3}}}, {}, "bad-choice", "/min"),
        ({"a": {"behaviour": "Random", "settings": {"min": {"key": 1}}}}, {}, "bad-choice", "/key"),
    ],
)
def test_faulty_choices_are_refused_with_their_place(types, more, code, location):
    (found,) = chosen(post(), types, **more).errors
    assert found.code == code and found.location.endswith(location)


def test_the_commands_take_a_file_of_choices(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.json").write_text(json.dumps(post().payload))
    (tmp_path / "c.json").write_text(json.dumps({"format": 1, "types": CHOICES}))
    assert main(["run", "a.json", "--choices", "c.json", "--seconds", "0"]) == 0
    assert "first" in capsys.readouterr().out
    for command in (["inspect"], ["show"], ["diff", "a.json"]):
        assert main([*command, "a.json", "--choices", "c.json"]) == 0
        assert "unsupported" not in "".join(capsys.readouterr())
    check = [
        "check",
        "a.json",
        "--promote",
        "unsupported-behaviour",
        "--no-exercise",
        "--jobs",
        "1",
    ]
    assert (main(check), main([*check, "--choices", "c.json"])) == (1, 0)
    (tmp_path / "flowgraph.toml").write_text('choices = "c.json"')
    assert main(check) == 0
    (tmp_path / "c.json").write_text('{"format": 1, "types": {"a": 1}}')
    assert main(["run", "a.json", "--choices", "c.json"]) == 1
    assert "c.json" in capsys.readouterr().err


def test_the_example_in_the_manual_is_read():
    manual = (PROJECT / "docs/flowlab-choices.md").read_text("utf-8")
    example = json.loads(re.search("```json(.*?)```", manual, re.DOTALL)[1])
    assert choices_json(read_choices(example)) == example


@settings(max_examples=60, derandomize=True)
@given(st.sampled_from([name for name in choosable() if KINDS[name].settings]), st.data())
def test_what_an_editor_sets_is_read_back_after_saving_and_leaves_the_node_alone(name, data):
    node = post().nodes[1]
    before, setting = copy.deepcopy(node), data.draw(st.sampled_from([*KINDS[name].settings]))
    key, kind = (
        data.draw(st.sampled_from(["", "msg", "to", "other"])),
        KINDS[name].settings[setting],
    )
    values = options_of(kind) or {bool: [True], float: [2.5], str: ["2"]}.get(type(kind.default))
    value = data.draw(st.sampled_from(values or [kind.default]))
    choices = NodeChoice(node, {}).with_behaviour(name)
    choices = NodeChoice(node, choices).with_key(setting, key)
    choices = NodeChoice(node, choices).with_value(setting, value)
    shown = NodeChoice(node, read_choices(json.loads(json.dumps(choices_json(choices)))))
    assert (shown.key_of(setting), shown.value_of(setting)) == (key, (value, ""))
    assert node == before and shown.with_behaviour(None) == {}

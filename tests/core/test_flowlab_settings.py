"""Flowlab nodes of an inferred type whose settings cannot be read."""

import json

import flowgraph_core as fg
import pytest
from flowgraph_core.cli import main
from flowgraph_core.formats.flowlab.behaviours import INFERRED
from flowgraph_core.formats.flowlab.pass_through import PASSES
from hypothesis import given, settings
from hypothesis import strategies as st
from support.flowlab import Sheet, level, log, play, tick, type_

EVERY_KIND = pytest.mark.parametrize("kind", INFERRED.values(), ids=lambda kind: kind.name)


def warnings(asset):
    return [each for each in asset.diagnostics if each.severity != "info"]


def messaging(message_fields, mailbox_fields):
    s = Sheet()
    s.add("Once") >> s.add("Message", **message_fields)
    s.log(s.add("Mailbox", **mailbox_fields), "delivered")
    return s


@pytest.mark.parametrize(
    "kind", [each for each in INFERRED.values() if not each.ignores_keys], ids=lambda k: k.name
)
@pytest.mark.parametrize("is_in_bundle", [False, True])
def test_unknown_keys_are_named_and_the_node_only_passes_values_on(kind, is_in_bundle):
    s = Sheet()
    bundle = s.add("Bundle", s.add("Bundle", v=2), v=2) if is_in_bundle else None
    once, node = s.add("Once", bundle), s.add(kind.name, bundle, first="a", second=0)
    for name in kind.ports[0]:
        once >> node[name]
    for name in kind.ports[1]:
        s.log(node[name], name)
    s.log(once, "beside")
    asset = level(type_("A", s, (0, 0)), type_("B", None, (0.9, 0)))
    (found,) = asset.diagnostics
    assert (found.code, found.severity) == ("unknown-setting", "warning")
    assert found.location.endswith(f"/nodes/{node.index}/first")
    assert 'unknown settings: "first", "second".' in found.message
    shown = asset.graph().nodes[node.index]
    passes = PASSES.get(kind.name, {})
    assert (shown.supported, shown.sockets[2:]) == (bool(passes), kind.ports)
    sent = [passes[name] for name in kind.ports[0] if name in passes]
    player = tick(fg.Player(asset), 70)
    assert (log(player), player.get("/nodes/0/translation")) == (
        " ".join([*sent, "beside"]),
        (0, 0, 0),
    )


@EVERY_KIND
def test_common_keys_known_settings_and_nulls_disable_nothing(kind):
    s = Sheet()
    fields = {key: setting.default for key, setting in kind.settings.items()}
    fields |= {"objectType": "Object"} if kind.made_body is not None else {}
    editor = {"name": "Mine", "group": "", "notes": "A note", "n_o": 1, "isMenuItem": False}
    fields |= {"anything": 1} if kind.ignores_keys else {}
    s.add(kind.name, v=2, version=2, unset=None, **editor, **fields)
    asset = level(s)
    assert asset.graph().nodes[0].supported and not warnings(asset)


@pytest.mark.parametrize(
    ("message", "mailbox", "codes"),
    [
        ({"someKey": "a"}, {"someKey": "b"}, ["unknown-setting"] * 2),
        ({"tag": "a"}, {}, ["unknown-setting"]),
        ({"message": "a"}, {"message": "a", "someKey": False}, ["unknown-setting"]),
        ({"target": 3}, {}, ["bad-setting"]),
        ({}, {"message": ["a"]}, ["bad-setting"]),
    ],
)
def test_no_message_is_delivered_on_a_guess(message, mailbox, codes):
    asset = level(messaging(message, mailbox))
    assert [each.code for each in warnings(asset)] == codes
    assert all("does nothing" in each.message for each in warnings(asset))
    assert log(tick(fg.Player(asset))) == ""


JSON_VALUES = st.one_of(st.booleans(), st.integers(), st.text(), st.lists(st.integers()))


@settings(max_examples=40)
@given(st.from_regex("[A-Z_][a-z/~]{0,8}", fullmatch=True), JSON_VALUES)
def test_any_unknown_key_disables_its_own_node_alone(key, value):
    s = messaging({}, {})
    s.log(s.add("Mailbox", **{key: value}), "guessed")
    asset = level(s)
    (found,) = warnings(asset)
    assert json.dumps(key) in found.message
    assert "more" not in asset.diagnostics[-1].message
    assert log(tick(fg.Player(asset))) == "delivered"


def test_only_so_many_keys_are_named():
    s = Sheet()
    s.add("Always", **{f"key{i}": i for i in range(2000)})
    assert '"key31" and 1,968 more.' in level(s).diagnostics[0].message


def test_a_known_type_runs_beside_keys_that_it_does_not_use():
    s = Sheet()
    s.log(s.number(s.add("Once"), 4, someKey="a"))
    assert log(play(s)) == "4"


def test_a_custom_behavior_is_not_taken_for_the_type_that_it_is_named_after():
    s = Sheet()
    s.add("Alpha", behaviorType="logic.logic.Code", name="Alpha")
    asset = level(s)
    assert [each.code for each in asset.diagnostics] == ["opaque-behaviour"]
    assert not asset.graph().nodes[0].supported


@pytest.mark.parametrize("command", ["run", "check"])
def test_the_commands_name_an_unknown_key(command, tmp_path, capsys):
    path = tmp_path / "copy.json"
    path.write_text(json.dumps(messaging({"someKey": "a"}, {}).payload))
    main([command, str(path)])
    assert "someKey" in "".join(capsys.readouterr())

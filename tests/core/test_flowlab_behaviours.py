"""What each Flowlab behaviour does to values."""

import math

import pytest
from flowgraph_core.formats.flowlab import limits
from flowgraph_core.formats.flowlab.behaviours.timing import CURVES
from flowgraph_core.formats.flowlab.expression import parse
from flowgraph_core.values import to_text
from hypothesis import given, settings
from hypothesis import strategies as st
from support.flowlab import (
    NUMBER_LIST,
    TEXT,
    TEXT_LIST,
    Sheet,
    log,
    play,
    tap,
    tick,
    timeline,
    type_,
)


def fed(kind, inputs, **fields):
    """What a node sends, as `output=value`, when it is given some values in turn."""
    s = Sheet()
    once, node = s.add("Once"), s.add(kind, **fields)
    for port, value in inputs:
        if isinstance(value, list):
            source = once >> s.add("TextList", startVal=value)["all"]
        else:
            source = (s.text if isinstance(value, str) else s.number)(once, value)
        source >> node[port]
    for name in node.ports[1]:
        s.log(node[name], f"{name}=")
        s.log(node[name])
    return log(play(s)).replace("= ", "=")


ABC = ["a", "b", "c"]
CASES = [
    ("Number", {}, [("set", 4), ("+", "2.5x"), ("get", 1)], "out=6.5 out=6.5"),
    ("Number", {"startVal": 1e308}, [("+", 1e308)], "out=0"),
    ("Filter", {}, [("in", 1), ("set", 5), ("in", 5)], "pass=1 fail=5"),
    ("Filter", {"mode": "less than or equal to", "gateVal": 2}, [("in", 2)], "pass=2"),
    ("Switch", {}, [("in", 1), ("on", 1), ("in", "x"), ("off", 1), ("in", 3)], "out=x"),
    (
        "Router",
        {},
        [("in", 5), ("select", 9), ("in", 6), ("select", 1.9), ("in", 7)],
        "out1=5 out2=6 out1=7",
    ),
    ("Router", {"mode": 1}, [("select", 1), ("in", 5), ("select", 1), ("in", 6)], "out2=5 out1=6"),
    (
        "ToggleSwitch",
        {"loop": False},
        [("in", 4), ("next", 1), ("next", 1), ("in", 5)],
        "out1=4 out2=5",
    ),
    ("Repeater", {}, [("count", 2), ("in", 7)], "out=7 out=7 done=7"),
    (
        "Expression",
        {"expression": "A*B+F", "default1": 3},
        [("A", 2), ("F", 1), ("eval", 9)],
        "out=7",
    ),
    ("Text", {"startVal": "a"}, [("+", 1), ("char", 2), ("split", "")], "out=a1 out=1 split=a,1"),
    ("ToNumber", {}, [("in", " -1.5e1px"), ("in", "x1")], "out=-15 out=0"),
    ("TextCompare", {"hsv": "ab"}, [("B", "ab"), ("A", "Ab"), ("B", "ab")], "yes=ab no=ab"),
    ("TextCompare", {"hsv": "abc", "mode": 1}, [("B", "bc")], "yes=bc"),
    (
        "TextList",
        {"startVal": ABC},
        [("one", 9), ("find", "b"), ("find", "z")],
        "one=c find=2 find=0",
    ),
    (
        "TextList",
        {},
        [("pop", 1), ("push", 1), ("push", "x"), ("join", "-"), ("pop", 1)],
        "join=1-x pop=x",
    ),
    ("NumberList", {}, [("set", ["1", "x"]), ("push", "3"), ("all", 1)], "all=1,0,3"),
    ("ListModify", {"mode": 1}, [("list", ABC), ("index", 9), ("value", "x")], "out=a,b,c,x"),
    ("ListModify", {"mode": 2}, [("list", ABC), ("index", 2), ("value", 0)], "out=a,c"),
    (
        "ListModify",
        {"mode": 3, "copy": True},
        [("list", ABC), ("value", 5), ("index", 3), ("value", 6)],
        "out=5,b,c out=a,b,6",
    ),
    ("ListEach", {}, [("list", ["a", "b"])], "index=1 out=a index=2 out=b done=1"),
    ("ListCount", {}, [("list", ABC)], "count=3"),
    ("GlobalVariable", {"dataType": TEXT, "tag": "t"}, [("set", "a"), ("+", 2)], "out=a2"),
    ("ObjectVariable", {"dataType": NUMBER_LIST}, [("+", 1), ("+", "2")], "out=1 out=1,2"),
    ("SaveValue", {}, [("read", 1), ("save", 4), ("read", 1)], "done=0 done=4 done=4"),
    ("SaveValue", {"dataType": TEXT_LIST}, [("save", ABC), ("read", 1)], "done=a,b,c done=a,b,c"),
    ("Sound", {}, [("vol", 50), ("stop", 2), ("pitch", 3)], "vol=50 stop=2 pitch=3"),
    ("Position", {"pixelUnits": False}, [("x", 2), ("+y", 0.51)], "x=80 y=16"),
    ("Position", {"pixelUnits": False}, [("y", 0), ("+y", 1), ("x", -1)], "y=16 y=48 x=-16"),
    ("RayCast", {}, [("cast", 7), ("cast", 0), ("cast", "a")], "miss=7 miss=0 miss=a"),
    ("Number", {"roundMode": 2}, [("+", 2.5), ("set", -2.6), ("get", 1)], "out=3 out=-3"),
    ("Number", {"roundMode": 3, "startVal": 2.01}, [("get", 1), ("+", -3.5)], "out=3 out=0"),
    ("Number", {"roundMode": 4}, [("+", 2.8)], "out=2"),
    ("TextCase", {}, [("in", "aB")], "out=AB"),
    ("TextCase", {"mode": "lowercase"}, [("in", "aB")], "out=ab"),
    ("TextCase", {"mode": "first letter"}, [("in", "ab cD")], "out=Ab cD"),
    ("TextLength", {}, [("in", "añb"), ("in", 1.25)], "out=3 out=4"),
    ("TextSanitize", {}, [("in", "a~"), ("in", "é"), ("in", "a\tb")], "good=a~ bad=é bad=a\tb"),
    ("ListOrder", {}, [("in", ["2", "100", "1"])], "out=1,100,2"),
    ("ListOrder", {"textAsNumbers": True}, [("in", ["2x", "100", "1"])], "out=1,2x,100"),
    ("ListOrder", {"mode": "reverse"}, [("in", ABC)], "out=c,b,a"),
    ("Blending", {}, [("mode", 3.5), ("mode", -1), ("mode", 9)], "out=3 out=0 out=4"),
    ("DisplayOrder", {}, [("order", 0), ("order", 1e9)], "out=1 out=1000"),
    ("Cursor", {}, [("off", 2), ("on", 3)], "off=2 on=3"),
    ("UserInfo", {}, [("get", 1)], "id=0 name="),
    ("FullScreen", {}, [("get w", 1), ("get h", 1)], "width=512 height=384"),
    ("Calendar", {}, [("now", 1)], "year=2000 month=1 date=1 day=7"),
    ("Clock", {}, [("stamp", 3661)], "hour=1 min=1 sec=1 stamp=3661"),
    ("Calendar", {}, [("stamp", 1e300)], "year=9892 month=3 date=8 day=3"),
    ("Rotation", {}, [("set", 350), ("add", 20)], "set=350 add=10"),
]


@pytest.mark.parametrize(("kind", "fields", "inputs", "expected"), CASES)
def test_what_a_behaviour_sends(kind, fields, inputs, expected):
    assert fed(kind, inputs, **fields) == expected


@pytest.mark.parametrize("copies", [False, True])
def test_a_shuffle_keeps_the_items_and_changes_the_list_itself_unless_it_copies(copies):
    s, items = Sheet(), [*"abcdefghij"]
    held = s.add("TextList", startVal=items)
    s.add("Once") >> held["all"] >> (order := s.add("ListOrder", mode="shuffle", copy=copies))
    s.log(order)
    s.text(s.key("A"), ",") >> held["join"]
    s.log(held["join"])
    shuffled, own = (each.split(",") for each in tap(play(s), "A").variables["log"])
    assert sorted(shuffled) == items != shuffled and own == (items if copies else shuffled)


@pytest.mark.parametrize(
    ("port", "expected"), [("start", [355, 360, 365, 10]), ("reverse", [5, 0, -5, 350])]
)
def test_smart_rotation_takes_the_short_way(port, expected):
    s = Sheet()
    ease = s.add("Ease", smartRotation=True, to=10, **{"from": 350})
    s.log(s.add("Once") >> ease[port])
    assert [*map(float, log(play(s, frames=4, step=0.25)).split())] == expected


@pytest.mark.parametrize(
    ("broadcast", "expected"), [(False, "own"), (True, "own other other own other other")]
)
def test_a_global_broadcasts_changes_to_every_instance(broadcast, expected):
    s, other = Sheet(), Sheet()
    once, own = s.add("Once"), s.add("GlobalVariable", tag="g", broadcast=broadcast)
    for port in ("set", "+"):
        once >> own[port]
    s.log(own, "own")
    other.log(other.add("GlobalVariable", tag="g"), "other")
    other.log(other.add("GlobalVariable", tag="h"), "wrong")
    assert log(play(type_("A", s, (0, 0)), type_("B", other, (2, 0), (4, 0)))) == expected


def test_random_sends_whole_numbers_with_both_ends():
    sent = fed("Random", [("min", 2), *[("new", 1)] * 40], max=4)
    assert set(sent.split()) == {"out=2", "out=3", "out=4"}


@pytest.mark.parametrize("kind", ["Repeater", "ListEach"])
def test_a_reset_ends_a_loop_without_done(kind):
    s = Sheet()
    loop = s.add(kind, count=3)
    s.add("Once") >> s.add("TextList", startVal=ABC)["all"] >> loop[1]
    s.log(loop["out"], "out") >> loop["reset"]
    s.log(loop["done"], "done")
    assert log(play(s)) == "out"


def listing(**fields):
    """A sheet that gives List Each three items in frame 0, and that node."""
    s = Sheet()
    each = s.add("ListEach", **fields)
    s.add("Once", x=5) >> s.add("TextList", startVal=ABC)["all"] >> each["list"]
    s.log(each["out"])
    s.log(each["done"], "done")
    return s, each


@settings(max_examples=40)
@given(st.integers(1, 40), st.sampled_from([30, 60]), st.booleans(), st.sampled_from([0, 9]))
def test_list_each_waits_tenths_of_a_second_between_items(quarters, rate, by_input, x):
    s, each = listing(delay=99 if by_input else quarters / 4, x=x)
    if by_input:
        s.number(s.add("Once"), quarters / 4) >> each["delay"]
    frames = math.ceil(quarters * rate / 40)
    assert timeline(play(s), 130, 1 / rate) == {frames: "b", 2 * frames: "c done"}


@pytest.mark.parametrize(
    ("delay", "expected"),
    [(5, {30: "b", 60: "c done"}), (1, {21: "b", 27: "c done"}), (0, {21: "b c done"})],
)
def test_the_delay_input_changes_the_wait_that_list_each_is_in(delay, expected):
    s, each = listing(delay=10, x=9)
    s.number(s.key("A"), delay) >> each["delay"]
    player = play(s, frames=20)
    player.key_down("KeyA")
    assert timeline(player, 60) == expected


def test_the_older_list_each_counts_tenths_too():
    s = Sheet()
    each = s.add("ListEach", delay=10, inputCount=1, outputCount=2)
    s.log(s.add("Once") >> s.add("TextList", startVal=ABC)["all"] >> each)
    assert timeline(play(s), 130) == {60: "b", 120: "c"}


def test_a_pause_does_not_count_towards_the_delay_of_list_each():
    s, _ = listing(delay=1)
    pause = s.add("PauseGame")
    s.add("Once", x=9) >> pause["pause"]
    s.add("MouseClick", x=9) >> pause["play"]
    player = play(s, frames=19)
    player.select(0)
    assert timeline(player, 30) == {26: "b", 32: "c done"}


@pytest.mark.parametrize(("copies", "expected"), [(False, "(a, b)"), (True, "(a)")])
def test_a_list_is_shared_unless_it_is_copied(copies, expected):
    s = Sheet()
    once, second = s.add("Once"), s.add("TextList", copy=copies)
    shared = s.add("GlobalVariable", tag="g:TextList", dataType=TEXT_LIST, startVal=["a"])
    once >> shared["get"] >> second["set"]
    s.text(once, "b") >> second["push"]
    assert to_text(play(s).variables["g"]) == expected


def test_a_list_that_a_user_gives_a_global_is_used():
    s = Sheet()
    s.log(s.key("A"), "new")
    player = tap(play(s), "A")
    for given_, expected in ((["x"], "x new"), (["y", 2, "z"], "y 2 z new")):
        player.variables["log"] = given_
        assert log(tap(player, "A")) == expected


def test_lists_that_nothing_holds_are_dropped():
    s = Sheet()
    text, kept = s.add("Text", startVal="a,b"), s.add("TextList")
    s.text(s.add("Always"), ",") >> text["split"]
    text["split"] >> s.add("ListCount")
    s.text(s.add("Once"), "old") >> kept["push"]
    s.log(s.key("A") >> kept["all"])
    player = play(s, frames=300)
    assert len(player.state.tables["flowlab/lists"]) < 20
    assert log(tap(player, "A")) == "old"


def test_text_and_lists_stop_growing_at_their_limits():
    s = Sheet()
    text, count = s.add("Text", startVal="ab"), s.add("GlobalVariable", tag="count")
    grown = s.add("GlobalVariable", tag="text", dataType=TEXT, startVal="ab")
    s.add("Always") >> grown["get"] >> text["set"]
    (
        s.add("Always")
        >> text["get"]
        >> (other := s.add("GlobalVariable", tag="text", dataType=TEXT))["+"]
    )
    s.text(other, "") >> (splitter := s.add("Text", startVal="x" * 20_000))["split"]
    splitter["split"] >> s.add("ListCount") >> count["set"]
    player = play(s, frames=20)
    assert len(player.variables["text"]) == limits.TEXT_CHARACTERS
    assert player.variables["count"] == limits.LIST_ITEMS
    assert {each.code for each in player.unhandled} == {"level-limit"}


def test_an_object_variable_is_shared_by_the_nodes_of_one_instance():
    s = Sheet()
    s.add("Always") >> s.add("ObjectVariable", tag="n")["+"]
    s.log(s.key("A") >> s.add("ObjectVariable", tag="n")["get"])
    assert log(tap(tick(play(type_("A", s, (0, 0), (2, 0)))), "A")) == "3 3"


def test_ease_moves_pauses_and_reverses():
    s = Sheet()
    ease = s.add("Ease", function="Quadratic", seconds=4, to=16, x=99)
    for letter, port in zip("SPR", ("start", "pause", "reverse"), strict=True):
        s.key(letter) >> ease[port]
    s.log(ease)
    s.log(ease["done"], "done")
    player, found = play(s), []
    for letter in "S..P.P...R..":
        if letter != ".":
            player.key_down(f"Key{letter}")
            player.key_up(f"Key{letter}")
        found += timeline(player, 1, step=1).values()
    assert found == ["1", "4", "9", "16 done", "15", "12"]


@pytest.mark.parametrize("name", CURVES)
def test_each_curve_runs_from_0_to_1(name):
    assert (CURVES[name](0), CURVES[name](1)) == pytest.approx((0, 1), abs=1e-3)


def value_of(text):
    return parse(text)((2.0, 3.0, 0.0, 0.0, 0.0, -7.0), lambda rank: rank / 8)


EXPRESSIONS = {
    "1 + A * B - 4 / 8": 6.5,
    "10 - 3 - 2": 5,
    "F % B": -1,
    "-(A + B) * -2": 10,
    "A < B && !C ? 5 : 6": 5,
    "C || A > B ? 1 : A == 2 ? 2 : 3": 2,
    "A < B": 0,
    "1 / C": 0,
    "Math.sqrt(F)": 0,
    "Math.exp(9999)": 0,
    "Math.round(-2.5) + Math.floor(1.9) + Math.pow(A, B)": 7,
    "Math.atan2(1, 0) * 2 - Math.PI + Math.max(A, B)": 3,
    "Math.random() - Math.random()": -0.125,
    "0x10 + .5e1": 21,
    "+".join("1" * 900): 900,
    "": 0,
}


def test_expressions():
    assert {text: value_of(text) for text in EXPRESSIONS} == EXPRESSIONS


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("A +", "expected a value, but found the end"),
        ("A B", 'expected an operator, but found "B"'),
        ("Math.max(1)", 'expected ","'),
        ("__import__('os')", "neither a number"),
        ("(" * 500 + "1" + ")" * 500, "nested more than"),
        ("-" * 1500 + "1", "nested more than"),
        ("1" * 3000, "more than 2,000 characters"),
    ],
    ids=range(7),
)
def test_a_faulty_expression_says_why(text, why):
    with pytest.raises(ValueError, match=why):
        parse(text)


WORDS = [*"AB019.()+-*/%?:!<,²", "==", "&&", "||", "1e999", "Math.floor(", "Math.pow(", "Math.min("]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS), max_size=9).map("".join))
def test_any_text_is_refused_or_gives_a_finite_number(text):
    try:
        parse(text)
    except ValueError:
        return
    assert math.isfinite(value_of(text))


def _joined(children):
    return st.tuples(children, st.sampled_from("+-*"), children)


def _value(tree):
    if isinstance(tree, int):
        return tree
    a, b = _value(tree[0]), _value(tree[2])
    return {"+": a + b, "-": a - b, "*": a * b}[tree[1]]


def _text(tree, least=0):
    """With only the brackets that precedence needs."""
    if isinstance(tree, int):
        return str(tree)
    rank = int(tree[1] == "*")
    text = f"{_text(tree[0], rank)} {tree[1]} {_text(tree[2], rank + 1)}"
    return f"({text})" if rank < least else text


@settings(max_examples=60)
@given(st.recursive(st.integers(-9, 9), _joined, max_leaves=10))
def test_arithmetic_follows_precedence(tree):
    assert value_of(_text(tree)) == _value(tree)

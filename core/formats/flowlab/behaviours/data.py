"""Text, lists, and the variables that hold any kind of value."""

from collections.abc import Callable

from ....graph import Variable
from ....runtime.operands import constant
from ....runtime.steps import Step
from ....scene.properties import StoredProperty
from ....values import DYNAMIC, FLOAT, STRING, Value
from ..kinds import Actions, Config, Ports, behaviour, choice
from ..part import Part
from ..payload import Entry
from ..values import Shared, as_number, as_text, finite, joined, position_in

NUMBER, TEXT, NUMBER_LIST, TEXT_LIST = "Number", "Text", "NumberList", "TextList"
DATA_TYPES = {2: NUMBER, 1: TEXT, 3: NUMBER_LIST, 4: TEXT_LIST}
DATA_TYPE = choice(*DATA_TYPES.values(), numbers=DATA_TYPES)
VARIABLE = "variable"
"""In a Global's configuration: its index among the graph's variables."""


def _old_text(entry: Entry) -> Ports | None:
    """Real payloads of this shape append through their fourth input."""
    is_old = entry.schema == 2 and entry.version == 1 and "ext" not in entry.json
    inputs = ("set", "get", "char", "+", "split")
    return (inputs, ("out", "split")) if is_old and entry.inputs == 5 else None


@behaviour(
    "Text",
    "set, get, +, char, split > out, split",
    "data.TextBlock",
    {"startVal": ""},
    layout=_old_text,
    subject=lambda config: config["startVal"],
)
def text(p: Part) -> Actions:
    """Holds text for each instance."""
    (kept, keep), out, parts = p.input(p.config["startVal"], as_text), p.out(), p.out("split")

    def append(me: int, value: Value) -> Step | None:
        keep(me, p.text(kept(me) + as_text(value)))
        return out(me, kept(me))

    def character(me: int, value: Value) -> Step | None:
        index = position_in(len(kept(me)), value)
        return out(me, kept(me)[index : index + 1])

    def split(me: int, value: Value) -> Step | None:
        delimiter = as_text(value)
        items = kept(me).split(delimiter) if delimiter else kept(me)
        return parts(me, p.lists.new(p.items(tuple(items)), True))

    def get(me: int, _value: Value) -> Step | None:
        return out(me, kept(me))

    return {"set": keep, "get": get, "+": append, "char": character, "split": split}


@behaviour("ToNumber", "in > out", "data.ToNumber")
def to_number(p: Part) -> Actions:
    """Sends the number that a text begins with, or 0."""
    out = p.out()
    return {"in": lambda me, value: out(me, as_number(value))}


TESTS: dict[str, Callable[[str, str], bool]] = {
    "equals": lambda a, b: a == b,
    "A contains B": lambda a, b: b in a,
    "B contains A": lambda a, b: a in b,
    "A starts with B": lambda a, b: a.startswith(b),
    "B starts with A": lambda a, b: b.startswith(a),
}


@behaviour(
    "TextCompare",
    "A, B > yes, no",
    "data.TextCompare",
    {"hsv": "", "mode": choice(*TESTS, numbers=dict(enumerate(TESTS)))},
    subject=lambda config: f"{config['mode']} {config['hsv']}".strip(),
)
def text_compare(p: Part) -> Actions:
    """Sends B one way or the other, by comparing it with A."""
    (first, set_first), holds = p.input(p.config["hsv"], as_text), TESTS[p.config["mode"]]
    yes, no = p.out("yes"), p.out("no")

    def compare(me: int, value: Value) -> Step | None:
        second = as_text(value)
        return (yes if holds(first(me), second) else no)(me, second)

    return {"A": set_first, "B": compare}


def _list(p: Part, is_text: bool) -> Actions:
    kept, lists = p.memory(), p.lists
    all_, one, pop, join, find = map(p.out, ("all", "one", "pop", "join", "find"))

    def held(me: int) -> Shared:
        if me not in kept:
            kept[me] = lists.of(p.items(p.config["startVal"]), is_text)
        return lists.now(kept[me])

    def keep(me: int, value: Value) -> None:
        given = lists.of(value, is_text)
        kept[me] = lists.new(p.items(given), is_text) if p.config["copy"] else given

    def push(me: int, value: Value) -> None:
        items = held(me)
        lists.change(items, p.items((*items, items.item(value))))

    def pick(me: int, value: Value) -> Step | None:
        items = held(me)
        return one(me, items[position_in(len(items), value)]) if items else None

    def take(me: int, _value: Value) -> Step | None:
        if not (items := held(me)):
            return None
        lists.change(items, p.items(items[:-1]))
        return pop(me, items[-1])

    def search(me: int, value: Value) -> Step | None:
        items = held(me)
        p.signals.spend(len(items))
        return find(
            me, items.index(wanted) + 1.0 if (wanted := items.item(value)) in items else 0.0
        )

    return {
        "set": keep,
        "push": push,
        "all": lambda me, _: all_(me, held(me)),
        "one": pick,
        "pop": take,
        "join": lambda me, value: join(me, p.text(joined(p.items(held(me)), as_text(value)))),
        "find": search,
    }


LIST_PORTS = "set, push, all, one, pop, join, find > all, one, pop, join, find"
LIST_SETTINGS = {"startVal": (), "copy": False}


@behaviour("TextList", LIST_PORTS, "data.TextList", LIST_SETTINGS)
def text_list(p: Part) -> Actions:
    """Holds a list of texts, which it shares with whatever it was set from."""
    return _list(p, True)


@behaviour("NumberList", LIST_PORTS, "data.NumberList", LIST_SETTINGS)
def number_list(p: Part) -> Actions:
    """Holds a list of numbers, which it shares with whatever it was set from."""
    return _list(p, False)


CHANGES = {1: "insert", 2: "remove", 3: "replace"}


@behaviour(
    "ListModify",
    "list, index, value > out",
    "data.ListModify",
    {"mode": choice(*CHANGES.values(), numbers=CHANGES), "copy": False},
    subject=lambda config: config["mode"],
)
def list_modify(p: Part) -> Actions:
    """Inserts, removes or replaces an item when a value arrives, and sends the list."""
    (kept, keep), (index, set_index) = p.input(None, p.lists.of), p.input(1.0, as_number)
    mode, out, lists = p.config["mode"], p.out(), p.lists
    inserts = mode == "insert"

    def modify(me: int, value: Value) -> Step | None:
        if kept(me) is None:
            return None
        items = lists.now(kept(me))
        at = position_in(len(items) + inserts, index(me))
        new = (items.item(value),) if inserts or (items and mode == "replace") else ()
        changed = p.items(items[:at] + new + items[at + (not inserts) :])
        if p.config["copy"]:
            return out(me, lists.new(changed, items.is_text))
        return out(me, lists.change(items, changed))

    return {"list": keep, "index": set_index, "value": modify}


@behaviour("ListCount", "list > count", "data.ListCount")
def list_count(p: Part) -> Actions:
    """Sends how many items a list has."""
    out = p.out("count")
    return {"list": lambda me, value: out(me, float(len(p.lists.of(value))))}


def start_of(config: Config) -> Value:
    """What a variable holds at first. A list is a plain tuple until it is used."""
    type_, given = config["dataType"], config.get("startVal")
    if type_ in (NUMBER, TEXT):
        return as_number(given) if type_ == NUMBER else "" if given is None else as_text(given)
    read = as_text if type_ == TEXT_LIST else as_number
    return tuple(map(read, given if isinstance(given, tuple) else ()))


def global_name(config: Config) -> str:
    name: str = config["tag"].removesuffix(f":{config['dataType']}")
    return name or "Global"


def global_variable(config: Config) -> Variable:
    type_ = {NUMBER: FLOAT, TEXT: STRING}.get(config["dataType"], DYNAMIC)
    return Variable(global_name(config), type_, start_of(config))


def _reader(p: Part) -> Callable[[Value], Value]:
    type_ = p.config["dataType"]
    if type_ in (NUMBER, TEXT):
        return as_number if type_ == NUMBER else as_text
    return lambda value: p.lists.of(value, type_ == TEXT_LIST)


def _variable(p: Part, get: Callable[[int], Value], put: Callable[[int, Value], None]) -> Actions:
    read, out = _reader(p), p.out()

    def held(me: int) -> Value:
        put(me, value := read(get(me)))
        return value

    def add(me: int, value: Value) -> Step | None:
        now = held(me)
        if isinstance(now, Shared):
            now = p.lists.change(now, p.items((*now, now.item(value))))
        else:
            now = p.text(now + read(value)) if type(now) is str else finite(now + read(value))
        put(me, now)
        return out(me, now)

    return {
        "set": lambda me, value: put(me, read(value)),
        "get": lambda me, _: out(me, held(me)),
        "+": add,
    }


@behaviour(
    "GlobalVariable",
    "set, get, + > out",
    "logic.Global",
    {"tag": "", "dataType": DATA_TYPE, "startVal": None},
    subject=global_name,
)
def global_(p: Part) -> Actions:
    """Holds one value for the whole game, which outlasts a restart."""
    machine, slots, index = p.n.machine, p.state.slots, p.config[VARIABLE]
    slot, (_, type_, initial) = machine.first_variable + index, machine.graph.variables[index]
    p.targets["set"] = p.targets["+"] = [constant(StoredProperty(type_, slot, True, False))]
    if p.place.version == 1:
        p.game.forgetful[slot] = initial
    return _variable(p, lambda _: slots[slot], lambda _, value: slots.__setitem__(slot, value))


@behaviour(
    "ObjectVariable",
    "set, get, + > out",
    settings={"tag": "", "dataType": DATA_TYPE, "startVal": None},
    subject=lambda config: config["tag"],
)
def object_variable(p: Part) -> Actions:
    """Holds a named value for each instance, which all its behaviours share."""
    kept = p.game.relation(f"variables/{p.config['dataType']}/{p.config['tag']}")
    start = start_of(p.config)
    return _variable(p, lambda me: kept.get(me, start), kept.__setitem__)


@behaviour(
    "SaveValue",
    "save, read > done",
    "logic.Storage",
    {"storageKey": "", "dataType": DATA_TYPE},
    subject=lambda config: config["storageKey"],
)
def save_value(p: Part) -> Actions:
    """Keeps a copy of a value under a key, for as long as the run lasts."""
    saved, key, empty = p.state.table("flowlab/saved"), p.config["storageKey"], start_of(p.config)
    read, done = _reader(p), p.out("done")

    def save(me: int, value: Value) -> Step | None:
        value = read(value)
        saved[key] = p.items(tuple(value)) if isinstance(value, Shared) else value
        return load(me, value)

    def load(me: int, _value: Value) -> Step | None:
        value = saved.get(key, empty)
        return done(me, read(p.items(value) if isinstance(value, tuple) else value))

    return {"save": save, "read": load}

"""Text, lists, and the variables that hold any kind of value."""

from collections.abc import Callable

from ....graph import Variable
from ....runtime.operands import constant
from ....runtime.steps import Step
from ....scene.properties import StoredProperty
from ....values import DYNAMIC, FLOAT, STRING, Value
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, Config, Ports, behaviour
from ..broadcasts import GlobalBroadcasts
from ..payload import PayloadNode
from ..saved_values import stored_name
from ..setting_parsers import choice
from ..signals import Action
from ..values import ListHandle, as_number, as_text, finite, joined, position_in

NUMBER, TEXT, NUMBER_LIST, TEXT_LIST = "Number", "Text", "NumberList", "TextList"
DATA_TYPES = {2: NUMBER, 1: TEXT, 3: NUMBER_LIST, 4: TEXT_LIST}
DATA_TYPE = choice(*DATA_TYPES.values(), numbers=DATA_TYPES)
VARIABLE = "variable"
"""The key, in a Global's configuration, for its index among the graph's variables."""


def _old_text(saved: PayloadNode) -> Ports | None:
    """Return the ports of an older Text node, which appends through its fourth input, or None."""
    is_old = saved.schema == 2 and saved.version == 1 and "ext" not in saved.json
    inputs = ("set", "get", "char", "+", "split")
    return (inputs, ("out", "split")) if is_old and saved.inputs == 5 else None


@behaviour(
    "Text",
    "set, get, +, char, split > out, split",
    "data.TextBlock",
    {"startVal": ""},
    layout=_old_text,
    subject=lambda config: config["startVal"],
)
def text(context: BehaviourContext) -> Actions:
    """Holds text for each instance."""
    kept, keep = context.stored_input(context.config["startVal"], as_text)
    out = context.out()
    parts = context.out("split")

    def append(instance: int, value: Value) -> Step | None:
        keep(instance, context.limit_text(kept(instance) + as_text(value)))
        return out(instance, kept(instance))

    def character(instance: int, value: Value) -> Step | None:
        index = position_in(len(kept(instance)), value)
        return out(instance, kept(instance)[index : index + 1])

    def split(instance: int, value: Value) -> Step | None:
        delimiter = as_text(value)
        items = kept(instance).split(delimiter) if delimiter else kept(instance)
        return parts(instance, context.lists.new(context.limit_list(tuple(items)), True))

    def get(instance: int, _value: Value) -> Step | None:
        return out(instance, kept(instance))

    return {"set": keep, "get": get, "+": append, "char": character, "split": split}


@behaviour("ToNumber", "in > out", "data.ToNumber")
def to_number(context: BehaviourContext) -> Actions:
    """Sends the number that a text begins with, or 0."""
    out = context.out()
    return {"in": lambda instance, value: out(instance, as_number(value))}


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
def text_compare(context: BehaviourContext) -> Actions:
    """Sends B one way or the other, by comparing it with A."""
    first, set_first = context.stored_input(context.config["hsv"], as_text)
    holds = TESTS[context.config["mode"]]
    yes, no = context.out("yes"), context.out("no")

    def compare(instance: int, value: Value) -> Step | None:
        second = as_text(value)
        return (yes if holds(first(instance), second) else no)(instance, second)

    return {"A": set_first, "B": compare}


def _list(context: BehaviourContext, is_text: bool) -> Actions:
    kept, lists = context.instance_table(), context.lists
    all_, one, pop, join, find = map(context.out, ("all", "one", "pop", "join", "find"))

    def held(instance: int) -> ListHandle:
        if instance not in kept:
            kept[instance] = lists.of(context.limit_list(context.config["startVal"]), is_text)
        return lists.now(kept[instance])

    def keep(instance: int, value: Value) -> None:
        given = lists.of(value, is_text)
        kept[instance] = (
            lists.new(context.limit_list(given), is_text) if context.config["copy"] else given
        )

    def push(instance: int, value: Value) -> None:
        items = held(instance)
        lists.change(items, context.limit_list((*items, items.item(value))))

    def pick(instance: int, value: Value) -> Step | None:
        items = held(instance)
        return one(instance, items[position_in(len(items), value)]) if items else None

    def take(instance: int, _value: Value) -> Step | None:
        if not (items := held(instance)):
            return None
        lists.change(items, context.limit_list(items[:-1]))
        return pop(instance, items[-1])

    def search(instance: int, value: Value) -> Step | None:
        items = held(instance)
        context.signals.spend(len(items))
        return find(
            instance, items.index(wanted) + 1.0 if (wanted := items.item(value)) in items else 0.0
        )

    return {
        "set": keep,
        "push": push,
        "all": lambda instance, _: all_(instance, held(instance)),
        "one": pick,
        "pop": take,
        "join": lambda instance, value: join(
            instance, context.limit_text(joined(context.limit_list(held(instance)), as_text(value)))
        ),
        "find": search,
    }


LIST_PORTS = "set, push, all, one, pop, join, find > all, one, pop, join, find"
LIST_SETTINGS = {"startVal": (), "copy": False}


@behaviour("TextList", LIST_PORTS, "data.TextList", LIST_SETTINGS)
def text_list(context: BehaviourContext) -> Actions:
    """Holds a list of texts, which it shares with whatever it was set from."""
    return _list(context, True)


@behaviour("NumberList", LIST_PORTS, "data.NumberList", LIST_SETTINGS)
def number_list(context: BehaviourContext) -> Actions:
    """Holds a list of numbers, which it shares with whatever it was set from."""
    return _list(context, False)


CHANGES = {1: "insert", 2: "remove", 3: "replace"}


@behaviour(
    "ListModify",
    "list, index, value > out",
    "data.ListModify",
    {"mode": choice(*CHANGES.values(), numbers=CHANGES), "copy": False},
    subject=lambda config: config["mode"],
)
def list_modify(context: BehaviourContext) -> Actions:
    """Inserts, removes or replaces an item when a value arrives, and sends the list."""
    kept, keep = context.stored_input(None, context.lists.of)
    index, set_index = context.stored_input(1.0, as_number)
    mode, out, lists = context.config["mode"], context.out(), context.lists
    inserts = mode == "insert"

    def modify(instance: int, value: Value) -> Step | None:
        if kept(instance) is None:
            return None
        items = lists.now(kept(instance))
        at = position_in(len(items) + inserts, index(instance))
        new = (items.item(value),) if inserts or (items and mode == "replace") else ()
        changed = context.limit_list(items[:at] + new + items[at + (not inserts) :])
        if context.config["copy"]:
            return out(instance, lists.new(changed, items.is_text))
        return out(instance, lists.change(items, changed))

    return {"list": keep, "index": set_index, "value": modify}


@behaviour("ListCount", "list > count", "data.ListCount")
def list_count(context: BehaviourContext) -> Actions:
    """Sends how many items a list has."""
    out = context.out("count")
    return {"list": lambda instance, value: out(instance, float(len(context.lists.of(value))))}


def initial_value(config: Config) -> Value:
    """Return a variable's initial value. A list is a plain tuple until it is used."""
    type_, given = config["dataType"], config.get("startVal")
    if type_ in (NUMBER, TEXT):
        return as_number(given) if type_ == NUMBER else "" if given is None else as_text(given)
    read = as_text if type_ == TEXT_LIST else as_number
    return tuple(map(read, given if isinstance(given, tuple) else ()))


def global_name(config: Config) -> str:
    """Return the name of a Global node's variable."""
    name: str = config["tag"].removesuffix(f":{config['dataType']}")
    return name or "Global"


def global_variable(config: Config) -> Variable:
    """Return the variable that a Global node declares."""
    type_ = {NUMBER: FLOAT, TEXT: STRING}.get(config["dataType"], DYNAMIC)
    return Variable(global_name(config), type_, initial_value(config))


def _reader(context: BehaviourContext) -> Callable[[Value], Value]:
    type_ = context.config["dataType"]
    if type_ in (NUMBER, TEXT):
        return as_number if type_ == NUMBER else as_text
    return lambda value: context.lists.of(value, type_ == TEXT_LIST)


def _variable(
    context: BehaviourContext,
    get: Callable[[int], Value],
    put: Callable[[int, Value], None],
    broadcast: Action | None = None,
) -> Actions:
    """Return a variable's actions. `broadcast` sends the value after each change."""
    read, out = _reader(context), context.out()

    def keep(instance: int, value: Value) -> Step | None:
        put(instance, now := read(value))
        return broadcast(instance, now) if broadcast else None

    def held(instance: int) -> Value:
        put(instance, value := read(get(instance)))
        return value

    def add(instance: int, value: Value) -> Step | None:
        now = held(instance)
        if isinstance(now, ListHandle):
            now = context.lists.change(now, context.limit_list((*now, now.item(value))))
        else:
            now = (
                context.limit_text(now + read(value))
                if type(now) is str
                else finite(now + read(value))
            )
        put(instance, now)
        return (broadcast or out)(instance, now)

    return {
        "set": keep,
        "get": lambda instance, _: out(instance, held(instance)),
        "+": add,
    }


@behaviour(
    "GlobalVariable",
    "set, get, + > out",
    "logic.Global",
    {"tag": "", "dataType": DATA_TYPE, "startVal": None, "broadcast": False},
    subject=global_name,
)
def global_(context: BehaviourContext) -> Actions:
    """Holds one value for the whole game, which outlasts a restart."""
    machine = context.node_context.machine
    slots = context.state.slots
    index = context.config[VARIABLE]
    slot, (_, type_, initial) = machine.first_variable + index, machine.graph.variables[index]
    context.targets["set"] = context.targets["+"] = [
        constant(StoredProperty(type_, slot, True, False))
    ]
    if context.placement.version == 1:
        context.game.loader.reset_slots[slot] = initial
    broadcast = context.node_context.singleton(GlobalBroadcasts).join(context, index)
    return _variable(
        context, lambda _: slots[slot], lambda _, value: slots.__setitem__(slot, value), broadcast
    )


def variable_table(context: BehaviourContext, config: Config) -> dict[int, Value]:
    """Return the values, by instance, of the Object Variable that a configuration names."""
    return context.game.shared_table(f"variables/{config['dataType']}/{config['tag']}")


@behaviour(
    "ObjectVariable",
    "set, get, + > out",
    settings={"tag": "", "dataType": DATA_TYPE, "startVal": None},
    subject=lambda config: config["tag"],
)
def object_variable(context: BehaviourContext) -> Actions:
    """Holds a named value for each instance, which all its behaviours share."""
    kept, start = variable_table(context, context.config), initial_value(context.config)
    return _variable(context, lambda instance: kept.get(instance, start), kept.__setitem__)


@behaviour(
    "SaveValue",
    "save, read > done",
    "logic.Storage",
    {"storageKey": "", "dataType": DATA_TYPE},
    subject=lambda config: config["storageKey"],
)
def save_value(context: BehaviourContext) -> Actions:
    """Keeps a copy of a value under a key, from one run to the next."""
    storage, name = context.game.storage, stored_name(context.config["storageKey"])
    storage.names.add(name)
    read, done = _reader(context), context.out("done")

    def save(instance: int, value: Value) -> Step | None:
        value = read(value)
        copy = context.limit_list(tuple(value)) if isinstance(value, ListHandle) else value
        storage.put(name, copy, context.node_context.index)
        return load(instance, value)

    def load(instance: int, _value: Value) -> Step | None:
        value = initial_value(context.config) if storage.get(name) is None else storage.get(name)
        value = context.limit_text(value) if isinstance(value, str) else value
        return done(
            instance, read(context.limit_list(value) if isinstance(value, tuple) else value)
        )

    return {"save": save, "read": load}

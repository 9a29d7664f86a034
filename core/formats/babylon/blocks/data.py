"""Variables, constants, choices, arrays and the log."""

from itertools import starmap
from math import nan

from .... import limits
from ....ops import variables
from ....ops.log import PIECE, line_writer
from ....ops.slot_writes import assignments
from ....runtime.node_context import NodeContext
from ....runtime.operands import NO_ARGUMENTS, Operand, Stream, call, computed, constant, either
from ....runtime.steps import Step
from ....values import BOOL, DYNAMIC, FLOAT, REF, Items, Value, as_int
from ..animator import Animator
from ..block_definition import (
    BlockInstance,
    BlockSockets,
    Config,
    block,
    converted_input,
    execution_sockets,
    instance_of,
    list_setting,
    or_else,
    text_setting,
)
from ..execution_context import CONTEXTS
from ..limits import VALUE_ITEMS
from ..values import (
    OBJECT,
    UNDEFINED,
    Ref,
    ValueType,
    common_type,
    is_truthy,
    numeric,
    show,
    to_integer,
    type_of,
)
from .maths import strictly_equal

SEVERITIES = {"warn": 1, "error": 2}


def names_set_by(config: Config) -> dict[str, str]:
    """Return the name of the variable that each input of a SetVariable block sets."""
    if config.get("variables") is None:
        return {"value": text_setting(config, "variable")}
    return {show(name): show(name) for name in list_setting(config, "variables")}


def _variable_type(instance: BlockInstance) -> dict[str, ValueType]:
    value_type = instance.coordinator.variable_types[
        instance.coordinator.contexts[instance.context].variables[
            text_setting(instance.config, "variable")
        ]
    ]
    return {
        "value": type_of(instance.config.get("initialValue"))
        if value_type == UNDEFINED
        else value_type
    }


def _get_sockets(config: Config) -> BlockSockets:
    text_setting(config, "variable")  # Refuses a name that is no string.
    return BlockSockets({}, {"value": None})


@block("GetVariable", _get_sockets, _variable_type)
def get_variable(n: NodeContext) -> Operand:
    """The value of one of the context's variables."""
    return or_else(variables.get_variable(n), instance_of(n).config.get("initialValue"))


@block("SetVariable", lambda config: execution_sockets(dict.fromkeys(names_set_by(config)), "out"))
def set_variable(n: NodeContext) -> Step:
    """Sets one or more variables, one after another."""
    instance, effects = instance_of(n), list[Stream]()
    if instance.config.get("cancelVariableAnimations"):
        owner, cancel = Ref(f"{CONTEXTS}/{instance.context}"), n.singleton(Animator).cancel
        for name in names_set_by(instance.config).values():
            effects.append(computed(lambda name=name: cancel(instance.context, owner, name)).stream)  # type: ignore[misc]
    if len(n.node.inputs) > 1:  # What is computed from here on lasts until all are set.
        effects.append(starmap(n.state.invalidate_cache, NO_ARGUMENTS))
    is_plain = not effects
    if instance.config.get("evaluateInputsBeforeWrite"):
        effects += variables.assign_at_once(n)
    else:
        for index, value in zip(n.config["variables"], n.operands(), strict=True):
            effects += assignments(n, variables.target(n, index), value.stream)
    if is_plain:
        variables.summarise_assignments(n)
    return n.fusible_step(effects, "out")


@block(
    "Constant",
    lambda config: BlockSockets({}, {"output": config.get("value")}),
    lambda instance: {"output": type_of(instance.config.get("value"))},
)
def constant_value(n: NodeContext) -> Operand:
    """A fixed value."""
    return constant(instance_of(n).config.get("value"))


@block(
    "Debug",
    BlockSockets({"input": None}, {"output": None}),
    lambda instance: {"output": instance.input_types["input"]},
)
def debug(n: NodeContext) -> Operand:
    """Passes a value on."""
    return n.operand("input")


@block(
    "Conditional",
    BlockSockets({"condition": False, "onTrue": None, "onFalse": None}, {"output": None}),
    lambda instance: {
        "output": common_type(instance.input_types["onTrue"], instance.input_types["onFalse"])
    },
)
def conditional(n: NodeContext) -> Operand:
    """One of two values."""
    condition = converted_input(n, "condition", BOOL, is_truthy)
    return either(condition, n.operand("onTrue"), n.operand("onFalse"))


def _cases(config: Config) -> dict[float, str]:
    numbers = map(numeric, list_setting(config, "cases"))
    cases = (float(to_integer(x)) if config.get("treatCasesAsIntegers") else x for x in numbers)
    return {case: f"in_{show(case)}" for case in cases}


def _switch_sockets(config: Config) -> BlockSockets:
    return BlockSockets(
        {"case": nan, "default": None, **dict.fromkeys(_cases(config).values())}, {"value": None}
    )


@block("DataSwitch", _switch_sockets)
def data_switch(n: NodeContext) -> Operand:
    """The input whose case equals the selection, or the default if that is missing, 0 or false."""
    selection, default = converted_input(n, "case", FLOAT, numeric).get, n.input("default")
    cases = {case: n.input(socket) for case, socket in _cases(instance_of(n).config).items()}

    def choose() -> Value:
        get = cases.get(selection())
        return value if get and is_truthy(value := get()) else default()

    return computed(choose)


def _element(array: Value, index: Value) -> Value:
    place = as_int(index)
    is_there = isinstance(array, Items | str) and place is not None and 0 <= place < len(array)
    return array[place] if is_there else None


def _index_of(wanted: Value, array: Value) -> int:
    items = array if isinstance(array, Items) else ()
    return next((place for place, each in enumerate(items) if strictly_equal(each, wanted)), -1)


@block("ArrayIndex", BlockSockets({"array": None, "index": -1}, {"value": None}))
def array_index(n: NodeContext) -> Operand:
    """One element of an array."""
    return call(_element, n.operands())


@block("IndexOf", BlockSockets({"object": None, "array": None}, {"index": -1}))
def index_of(n: NodeContext) -> Operand:
    """Where a value stands in an array, or -1."""
    n.machine.declare_cost(VALUE_ITEMS)
    return call(_index_of, n.operands())


@block(
    "Context",
    BlockSockets({}, {"userVariables": None, "executionId": 0.0}),
    lambda _: {"userVariables": REF},
    is_random=True,
)
def context(n: NodeContext) -> dict[str, Operand]:
    """The context's variables as an object, and a number that rises with each activation."""
    state, own = n.state, Ref(f"{CONTEXTS}/{instance_of(n).context}")
    return {
        "userVariables": constant(own),
        "executionId": computed(lambda: state.frame * 1e6 + state.step),
    }


def _pieces(config: Config) -> list[tuple[str, str | None]] | None:
    """Return each piece of a log template with the input that fills it, or None without one."""
    template = config.get("messageTemplate")
    if not isinstance(template, str):
        return None
    matches = list(PIECE.finditer(template))
    if any(match["stray"] for match in matches):
        return [(template.replace("{{", "{").replace("}}", "}"), None)]
    return [(match["brace"] or match[0], match["name"]) for match in matches]


def _log_sockets(config: Config) -> BlockSockets:
    named = dict.fromkeys(name for _, name in _pieces(config) or () if name)
    return execution_sockets({"message": None, **named, "logType": "log"}, "out")


@block("ConsoleLog", _log_sockets)
def console_log(n: NodeContext) -> Step:
    """Writes a value, or a template filled with values, to the log."""
    message, level, out, write = (
        n.input("message"),
        n.input("logType"),
        n.flow("out"),
        line_writer(n),
    )
    pieces, paths = _pieces(instance_of(n).config), instance_of(n).coordinator.paths
    getters = {name: n.input(name) for _, name in pieces or () if name}
    n.machine.declare_cost(len(pieces or ()))
    if not {DYNAMIC, OBJECT}.isdisjoint(instance_of(n).input_types.values()):
        n.machine.declare_cost(VALUE_ITEMS)

    def text_of(value: Value) -> str:
        name = paths.read(n.state, value, "name") if type(value) is Ref else None
        return show(value) if name is None else str(name)

    def filled(piece: str, name: str | None) -> str:
        if name is None:
            return piece
        source = message()
        own = None if type(source) is str else paths.read(n.state, source, name)
        value = getters[name]() if own is None else own
        return piece if value is None else text_of(value)

    def step() -> Step | None:
        line = text_of(message()) if pieces is None else ""
        for piece, name in pieces or ():
            line += filled(piece, name)
            if len(line) > limits.LOG_LINE_CHARACTERS:
                break
        write(SEVERITIES.get(level(), 0), line)
        return out

    return step

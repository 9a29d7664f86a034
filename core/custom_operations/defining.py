"""The decorators that define custom operations, and the checks of a definition."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from ..diagnostics import quote
from ..formats import FORMATS
from ..graph import Sockets, Usage
from ..runtime.operation import (
    ADAPTERS,
    REGISTRY,
    Operation,
    Setting,
    SettingContext,
    as_words,
    register,
)
from ..scene.model import NODES
from ..scene_usage import ANY
from ..values import BOOL, DEFAULTS, DYNAMIC, FLOAT, INT, STRING, Value, convert
from .events import EVENT_KINDS, link_event
from .linking import Function, link_data, link_flow
from .running import as_output
from .tasks import link_async

_Function = TypeVar("_Function", bound=Function)
RESERVED = {"animation", "debug", "event", "flow", "math", "pointer", "ref", "type", "variable"}
RESERVED |= {"adapter", *(each.operation_family for each in FORMATS if each.operation_family)}
TYPES = (*DEFAULTS, STRING, DYNAMIC)
SETTING_TYPES = {bool: BOOL, int: INT, float: FLOAT, str: STRING}

added: dict[str, Operation] = {}
"""The operations that other add-ons have defined, by name."""
observers: list[Callable[[], None]] = []
"""The functions to call whenever a custom operation is added or removed."""


class CustomDefinition(NamedTuple):
    """All that defines a custom operation, but for its function."""

    name: str
    sockets: Sockets
    extension: str | None
    config: Mapping[str, Value]
    defaults: Mapping[str, Value]
    usage: Usage


def data_operation(
    name: str,
    inputs: Mapping[str, str],
    outputs: Mapping[str, str],
    extension: str | None = None,
    *,
    config: Mapping[str, Value] = {},
    defaults: Mapping[str, Value] = {},
) -> Callable[[_Function], _Function]:
    """Return a decorator that defines an operation without flows.

    The decorated function takes the inputs, and returns the output or a tuple of them. It must be
    pure. It gets each setting of `config` as a keyword argument, as all kinds do.
    """
    sockets = Sockets(dict(inputs), dict(outputs))
    definition = CustomDefinition(name, sockets, extension, config, defaults, Usage())
    return _decorator(definition, link_data)


def flow_operation(
    name: str,
    inputs: Mapping[str, str] = {},
    outputs: Mapping[str, str] = {},
    flows: Sequence[str] = ("out",),
    pointers: Sequence[str] = (),
    extension: str | None = None,
    *,
    signals: Sequence[str] = (),
    config: Mapping[str, Value] = {},
    defaults: Mapping[str, Value] = {},
) -> Callable[[_Function], _Function]:
    """Return a decorator that defines an operation which runs when a flow enters it.

    The decorated function takes a `Running` and the inputs. It returns the name of the output flow
    to follow, None for the first, or False for none. `signals` are input flows besides `in`.
    """
    entries = ("in", *_names(signals))
    sockets = Sockets(dict(inputs), dict(outputs), entries, (*_names(flows), "err"))
    definition = CustomDefinition(name, sockets, extension, config, defaults, _usage(pointers))
    return _decorator(definition, partial(link_flow, tuple(flows)))


def async_operation(
    name: str,
    inputs: Mapping[str, str] = {},
    outputs: Mapping[str, str] = {},
    pointers: Sequence[str] = (),
    extension: str | None = None,
    *,
    signals: Sequence[str] = (),
    on_signal: Function | None = None,
    parallel: bool = False,
    config: Mapping[str, Value] = {},
    defaults: Mapping[str, Value] = {},
) -> Callable[[_Function], _Function]:
    """Return a decorator that defines an operation which lasts for several frames.

    Once started, the decorated function is called at the end of each frame until it returns True.
    It takes a `Running` and the inputs as they were at the start. Starting again starts afresh or,
    with `parallel`, adds a task. `on_signal` takes the same arguments, and is called at once: for a
    task that starts, and for each one under way when `cancel` or one of `signals` is entered.
    """
    if signals and on_signal is None:
        raise ValueError("further signals need a function as on_signal")
    entries = ("in", "cancel", *_names(signals))
    sockets = Sockets(dict(inputs), dict(outputs), entries, ("out", "err", "done"))
    definition = CustomDefinition(name, sockets, extension, config, defaults, _usage(pointers))
    return _decorator(definition, partial(link_async, on_signal, parallel))


def event_operation(
    name: str,
    inputs: Mapping[str, str] = {},
    outputs: Mapping[str, str] = {},
    flows: Sequence[str] = ("out",),
    pointers: Sequence[str] = (),
    extension: str | None = None,
    *,
    on: str | Sequence[str] = "tick",
    config: Mapping[str, Value] = {},
    defaults: Mapping[str, Value] = {},
) -> Callable[[_Function], _Function]:
    """Return a decorator that defines an operation at which flows begin.

    The decorated function takes a `Running` and the inputs, at each event of the kinds in `on`. It
    returns the name of the output flow to fire, True for the first, or False or None for none.
    """
    kinds, every = (on,) if isinstance(on, str) else tuple(on), (f"{NODES}/{ANY}",)
    if not kinds or not set(kinds) <= set(EVENT_KINDS):
        raise ValueError(f"an event listens to some of {', '.join(EVENT_KINDS)}, not {quote(on)}")
    if not flows or "err" in flows or "event" in outputs:
        raise ValueError("an event needs a flow besides err, and has no output named event")
    usage = _usage(pointers)._replace(
        clicks=every if {"select", "press", "release"}.intersection(kinds) else (),
        hovers=every if {"hover", "move"}.intersection(kinds) else (),
        keys=(ANY,) if {"keyDown", "keyUp"}.intersection(kinds) else (),
    )
    sockets = Sockets(dict(inputs), dict(outputs), (), (*_names(flows), "err"))
    definition = CustomDefinition(name, sockets, extension, config, defaults, usage)
    return _decorator(definition, partial(link_event, kinds, tuple(flows)))


def unregister_operations(module: str) -> None:
    """Remove a module's operations. Players that are already running keep them."""
    for name in [name for name in added if name.partition("/")[0] == module]:
        del added[name], REGISTRY[name]
    _tell_observers()


def _decorator(definition: CustomDefinition, link: Function) -> Callable[[_Function], _Function]:
    """Check a definition, and return the decorator that registers its operation."""
    name, sockets, extension, config, _, usage = definition
    _check(definition)
    settings = {key: _setting(key, value) for key, value in config.items()}
    defaults = _checked_defaults(definition)

    def define(function: _Function) -> _Function:
        linked = partial(link, function)
        values, flows = (None, linked) if sockets.flow_outputs else (linked, None)
        op = Operation(
            name,
            (function.__doc__ or name).strip().partition("\n")[0],
            sockets,
            settings,
            values,
            flows,
            extension or name.partition("/")[0],
            usage=lambda _: usage,
            title=as_words(name),
            is_custom=True,
            defaults=defaults,
        )
        register(op)
        added[name] = op
        _tell_observers()
        return function

    return define


def _check(definition: CustomDefinition) -> None:
    """Raise ValueError unless an operation's name and sockets can be used."""
    name, sockets = definition.name, definition.sockets
    module, _, own = name.partition("/")
    if not (module.isidentifier() and own.isidentifier() and name.isascii() and len(name) <= 48):
        raise ValueError(f"an operation is named module/name, in 48 characters, not {quote(name)}")
    if module in RESERVED or definition.extension == ADAPTERS:
        raise ValueError(f"{quote(module)} is taken: use your own module's name")
    for type_ in {*sockets.inputs.values(), *sockets.outputs.values()}.difference(TYPES):
        raise ValueError(f"{quote(type_)} is not one of the types {', '.join(TYPES)}")
    if len(set(sockets.flow_inputs)) < len(sockets.flow_inputs):
        raise ValueError(f"the input flows {', '.join(sockets.flow_inputs)} have to differ")


def _names(given: Sequence[str]) -> Sequence[str]:
    if isinstance(given, str) or not all(isinstance(each, str) and each for each in given):
        raise ValueError(f"flows and signals are a list of names, not {quote(given)}")
    return given


def _usage(pointers: Sequence[str]) -> Usage:
    return Usage(tuple(pointers), tuple(pointers))


def _setting(name: str, initial: Value) -> Setting:
    """Return the setting of a configuration property, which has the type of its default."""
    from ..authoring.standard_settings import RESERVED_SETTINGS  # It is slow to import.

    if name in RESERVED_SETTINGS or not (name.isidentifier() and name.isascii()):
        raise ValueError(f"{quote(name)} is taken, or is no identifier: rename that setting")
    if (type_ := SETTING_TYPES.get(type(initial))) is None:
        raise ValueError(
            f"the setting {quote(name)} needs a bool, int, float or str as its default"
        )

    def parse(items: list[Value], _scope: SettingContext) -> Value:
        return convert(type_, items)

    return Setting(parse, convert(type_, initial))


def _checked_defaults(definition: CustomDefinition) -> dict[str, Value]:
    types, found = {**definition.sockets.outputs, **definition.sockets.inputs}, {}
    for socket, value in definition.defaults.items():
        if socket not in types:
            raise ValueError(f"there is a default for {quote(socket)}, but no such socket")
        try:
            found[socket] = as_output(types[socket], value)
        except (TypeError, ValueError) as why:
            raise ValueError(f"the default of {quote(socket)} does not fit: {why}") from None
    return found


def _tell_observers() -> None:
    for observer in observers:
        observer()

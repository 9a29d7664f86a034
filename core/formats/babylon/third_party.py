"""Finds block classes by name, including those that other add-ons define as `module/name`."""

from ...graph import NO_USAGE, Graph, Sockets
from ...runtime.operation import REGISTRY, Operation, SettingContext
from ...values import DYNAMIC, REF, WIDTHS, Value, default
from .block_definition import BlockDefinition, BlockSockets, Config
from .blocks import BLOCKS
from .dispatch import SCHEDULE
from .identity import TRAITS


def block_for(class_name: str) -> BlockDefinition | None:
    """Return the definition of a built-in or custom block class, or None."""
    op = REGISTRY.get(class_name)
    return _block(op) if op and op.is_custom else BLOCKS.get(class_name)


def custom_settings(name: str, config: Config) -> dict[str, Value]:
    """Return the configuration of a custom block. Raises ValueError if it does not fit."""
    op = REGISTRY[name]
    given = {key: [config[key]] for key in op.settings if config.get(key) is not None}
    settings, fault = op.configure(given, SettingContext(Graph(TRAITS, SCHEDULE, ""), []))
    if fault:
        raise ValueError(f"it {fault.message}")
    return settings


def _block(op: Operation) -> BlockDefinition:
    assert isinstance(op.sockets, Sockets)
    inputs, outputs, signal_inputs, flows = op.sockets
    input_defaults, output_defaults = (
        {name: op.defaults.get(name, _zero(t)) for name, t in side.items()}
        for side in (inputs, outputs)
    )
    signal_outputs = ["error" if each == "err" else each for each in flows]
    if flows and not signal_inputs:  # Babylon gives every event block these.
        signal_outputs += [each for each in ("done", "out") if each not in flows]
    sockets = BlockSockets(input_defaults, output_defaults, signal_inputs, tuple(signal_outputs))

    def checked_sockets(config: Config) -> BlockSockets:
        custom_settings(op.name, config)
        return sockets

    value_types = {name: DYNAMIC if type_ == REF else type_ for name, type_ in outputs.items()}
    return BlockDefinition(op.name, "", checked_sockets, lambda _: value_types, lambda _: NO_USAGE)


def _zero(type_: str) -> Value:
    if type_ == DYNAMIC:
        return None
    width = WIDTHS.get(type_)
    return default(type_) if width is None else 0.0 if width == 1 else (0.0,) * width

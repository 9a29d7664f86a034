"""Finds block classes by name, including those that other add-ons define as `module/name`."""

from ...graph import NO_USAGE, Sockets
from ...runtime.operation import REGISTRY, Operation
from ...values import DYNAMIC, REF, WIDTHS, Value, default
from .block_definition import BlockDefinition, BlockSockets
from .blocks import BLOCKS


def block_for(class_name: str) -> BlockDefinition | None:
    """Return the definition of a built-in or custom block class, or None."""
    op = REGISTRY.get(class_name)
    return _block(op) if op and op.is_custom else BLOCKS.get(class_name)


def _block(op: Operation) -> BlockDefinition:
    assert isinstance(op.sockets, Sockets)
    inputs, outputs, signal_inputs, signal_outputs = op.sockets
    input_types, output_types = (
        {name: _zero(t) for name, t in side.items()} for side in (inputs, outputs)
    )
    sockets = BlockSockets(
        input_types,
        output_types,
        signal_inputs,
        tuple("error" if x == "err" else x for x in signal_outputs),
    )
    value_types = {name: DYNAMIC if type_ == REF else type_ for name, type_ in outputs.items()}
    return BlockDefinition(
        op.name, "", lambda _: sockets, lambda _: value_types, lambda _: NO_USAGE
    )


def _zero(type_: str) -> Value:
    width = WIDTHS.get(type_)
    return default(type_) if width is None else 0.0 if width == 1 else (0.0,) * width

"""Block classes by name, with those that other add-ons have defined as `module/name`."""

from ... import custom_operations
from ...graph import Sockets
from ...ops.definition import Operation
from ...values import DYNAMIC, REF, WIDTHS, Value, default
from .catalogue import BLOCKS, Block, Shape


def block_for(class_name: str) -> Block | None:
    op = custom_operations.added.get(class_name)
    return BLOCKS.get(class_name) if op is None else _block(op)


def _block(op: Operation) -> Block:
    assert isinstance(op.sockets, Sockets)
    inputs, outputs, entries, exits = op.sockets
    takes, gives = ({name: _zero(t) for name, t in side.items()} for side in (inputs, outputs))
    shape = Shape(takes, gives, entries, tuple("error" if x == "err" else x for x in exits))
    kinds = {name: DYNAMIC if type_ == REF else type_ for name, type_ in outputs.items()}
    return Block(op.name, "", lambda _: shape, lambda _: kinds, lambda _: op.usage)


def _zero(type_: str) -> Value:
    width = WIDTHS.get(type_)
    return default(type_) if width is None else 0.0 if width == 1 else (0.0,) * width

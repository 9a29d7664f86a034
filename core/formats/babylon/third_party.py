"""Block classes by name, with those that other add-ons have defined as `module/name`."""

from ...graph import NO_USAGE, Sockets
from ...runtime.operation import REGISTRY, Operation
from ...values import DYNAMIC, REF, WIDTHS, Value, default
from .blocks import BLOCKS
from .catalogue import Block, Shape


def block_for(class_name: str) -> Block | None:
    op = REGISTRY.get(class_name)
    return _block(op) if op and op.is_custom else BLOCKS.get(class_name)


def _block(op: Operation) -> Block:
    assert isinstance(op.sockets, Sockets)
    inputs, outputs, entries, exits = op.sockets
    takes, gives = ({name: _zero(t) for name, t in side.items()} for side in (inputs, outputs))
    shape = Shape(takes, gives, entries, tuple("error" if x == "err" else x for x in exits))
    kinds = {name: DYNAMIC if type_ == REF else type_ for name, type_ in outputs.items()}
    return Block(op.name, "", lambda _: shape, lambda _: kinds, lambda _: NO_USAGE)


def _zero(type_: str) -> Value:
    width = WIDTHS.get(type_)
    return default(type_) if width is None else 0.0 if width == 1 else (0.0,) * width

"""The block that reaches a glTF scene by JSON pointer."""

from functools import lru_cache, partial

from .... import limits
from ....graph import Usage
from ....runtime.node_context import NodeContext
from ....runtime.operands import Operand, call
from ....scene_usage import ANY
from ....values import Items, Value
from ..block_definition import BlockInstance, BlockSockets, Config, block, instance_of, text_setting
from ..json_pointers import (
    PointerPath,
    as_colour,
    fill,
    has_type,
    owner_of,
    parameters_of,
    property_name,
)

WRITERS = ("setFunction", "generateAnimationsFunction")
OUTPUTS = ("object", "propertyName", "getFunction", *WRITERS, "animationTargets")


def _sockets(config: Config) -> BlockSockets:
    template = text_setting(config, "jsonPointer")
    if len(template) > limits.POINTER_CHARACTERS:
        raise ValueError(f"a pointer has at most {limits.POINTER_CHARACTERS:,} characters")
    outputs = {"value": None, "isValid": False, **dict.fromkeys(OUTPUTS)}
    return BlockSockets(dict.fromkeys(parameters_of(template), 0), outputs)


def pattern_of(instance: BlockInstance) -> str:
    """Return a block's pointer, with `*` for each index that is computed."""
    arguments = list(map(instance.constant, instance.inputs))
    return fill(text_setting(instance.config, "jsonPointer"), arguments, ANY)


def _usage(instance: BlockInstance) -> Usage:
    named = (pattern_of(instance),)
    return Usage(named, () if instance.linked_outputs.isdisjoint(WRITERS) else named, named)


@block("JsonPointerParser", _sockets, usage=_usage, is_cached=True, family="scene")
def json_pointer_parser(n: NodeContext) -> dict[str, Operand]:
    """The value at a JSON pointer, and the functions that get, set and animate it. Needs glTF."""
    instance, state = instance_of(n), n.state
    scene, paths = instance.scene, instance.coordinator.paths
    template, wanted = (
        text_setting(instance.config, "jsonPointer"),
        instance.config.get("valueType"),
    )
    path = call(lambda *arguments: PointerPath(fill(template, arguments)), n.operands())

    def read(pointer: PointerPath) -> Value:
        return as_colour(pointer, paths.read(state, None, pointer))

    def for_writing(pointer: PointerPath) -> PointerPath:
        return pointer if wanted is None or has_type(scene, pointer, wanted) else PointerPath()

    value = Operand(map(read, path.stream), path.cost + 8)
    owner = call(lru_cache(maxsize=1024)(partial(owner_of, scene)), [path])
    return {
        "value": value,
        "isValid": call(lambda got: got is not None, [value]),
        "object": owner,
        "propertyName": call(property_name, [path]),
        "getFunction": path,
        **dict.fromkeys(WRITERS, call(for_writing, [path])),
        "animationTargets": call(lambda one: Items([one]), [owner]),
    }

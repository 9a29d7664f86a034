"""Adapters: operations that a reader adds to a graph, and that no file can name.

Most convert between what an older file expects and what an operation has today, such as an index
and a reference. An adapter's `origin` is the file's node that it serves, so that messages and
traces name only nodes that the user knows.
"""

from math import inf

from ..graph import FAN_OUT, Constant, Node, Sockets, Usage
from ..runtime.operation import ADAPTERS, Operation, register
from ..scene.model import ANIMATIONS, DELAYS
from ..scene_usage import ANY
from ..values import BOOL, FLOAT3, INT, NULL, REF
from .flow import sequence
from .pure_functions import Overload, function


def _reference_into(name: str, description: str, collection: str) -> None:
    overload = Overload([INT], REF, lambda a: f"{collection}/{a}" if a >= 0 else NULL)

    def usage(node: Node) -> Usage:
        index = node.inputs["a"]
        return Usage(names=(f"{collection}/{index.value if isinstance(index, Constant) else ANY}",))

    function(name, description, overload, extension=ADAPTERS, usage=usage)


register(
    Operation(
        FAN_OUT, "Runs each target in turn.", Sockets(), link_flows=sequence, extension=ADAPTERS
    )
)
_reference_into("adapter/animationAt", "The animation with an index.", ANIMATIONS)
_reference_into("adapter/delayAt", "The delay with an index.", DELAYS)
function(
    "adapter/indexOf",
    "The index of a node or delay, or -1 for the null reference.",
    Overload([REF], INT, lambda a: int(a.rpartition("/")[2]) if a else -1),
    extension=ADAPTERS,
)
function(
    "adapter/isUsableScale",
    "Whether a scale is finite and nowhere zero.",
    Overload([FLOAT3], BOOL, lambda a: all(0 < abs(x) < inf for x in a)),
    extension=ADAPTERS,
)

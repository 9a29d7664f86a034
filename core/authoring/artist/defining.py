"""The decorator that defines an artist's node, and the sockets and settings that many share."""

from collections.abc import Callable, Mapping, Sequence

from ...graph import Constant
from ...values import FLOAT, Value
from ..conversions import type_label
from ..definition import Category, Choice, NodeDefinition, NodeSetting, NodeShape, NodeSockets
from ..expansion import Expansion, NodeKind
from ..model import FLOW, OBJECT, Socket
from ..terms import Term, zero
from .following import Following, may_follow

Expand = Callable[[Expansion], None]
SocketList = Sequence[Socket] | Callable[[NodeShape], Sequence[Socket]]
ARTIST_KINDS: dict[str, NodeKind] = {}


def artist_node(
    name: str,
    title: str,
    category: Category,
    inputs: SocketList = (),
    outputs: SocketList = (),
    settings: Mapping[str, NodeSetting] = {},
    synonyms: str = "",
    type_setting: str = "",
    reads_authored: bool | str = False,
    passes_to_all: bool = False,
) -> Callable[[Expand], Expand]:
    """Define a node. The function expands it, and the first line of its docstring describes it."""

    def sockets(shape: NodeShape) -> NodeSockets:
        return NodeSockets(*(each(shape) if callable(each) else each for each in (inputs, outputs)))

    def define(expand: Expand) -> Expand:
        description = (expand.__doc__ or "").partition("\n")[0]
        words = tuple(synonyms.split(", ")) if synonyms else ()
        definition = NodeDefinition(
            f"artist/{name}",
            title,
            description,
            category,
            sockets,
            settings,
            words,
            False,
            type_setting,
        )
        ARTIST_KINDS[definition.id] = NodeKind(definition, expand, reads_authored, passes_to_all)
        return expand

    return define


def socket(key: str, type_: str = FLOW, default: Value = None, label: str = "") -> Socket:
    """Return a socket. Its label is its key in words, and its default zero, unless given."""
    if default is None and type_ != FLOW:
        default = zero(type_)
    return Socket(key, label or key.replace("_", " ").title(), type_, default)


def choice(label: str, description: str, **choices: str) -> NodeSetting:
    """Return a setting with a description for each choice. The first is the default."""
    listed = [Choice(key, key.replace("_", " ").title(), text) for key, text in choices.items()]
    return NodeSetting(label, description, listed[0].key, listed)


def type_choice(*types: str) -> NodeSetting:
    """Return a setting that chooses among socket types. The first is the default."""
    listed = [Choice(each, type_label(each), "") for each in types]
    return NodeSetting("Type", "The type of the value", types[0], listed)


IN, OUT, DONE, SELF = socket("in"), socket("out"), socket("done"), socket("object", OBJECT)
CURVES = {
    "SMOOTH": ((0.42, 0.0), (0.58, 1.0)),
    "LINEAR": ((1 / 3, 1 / 3), (2 / 3, 2 / 3)),
    "EASE_IN": ((0.42, 0.0), (1.0, 1.0)),
    "EASE_OUT": ((0.0, 0.0), (0.58, 1.0)),
    "OVERSHOOT": ((0.34, 1.56), (0.64, 1.0)),
}
EASING = choice(
    "Easing",
    "How the speed changes on the way",
    SMOOTH="Start and end slowly",
    LINEAR="Keep one speed",
    EASE_IN="Start slowly",
    EASE_OUT="End slowly",
    OVERSHOOT="Go a little too far, and come back",
)
FADE = {"easing": EASING._replace(is_advanced=True)}


def duration(seconds: float = 0.0) -> Socket:
    return socket("duration", FLOAT, seconds)


def timing(x: Expansion) -> dict[str, Value]:
    """Return the inputs of an interpolation, or none if the node's duration is a constant 0."""
    seconds = x.math("max", x.input("duration"), 0.0)
    p1, p2 = CURVES[x.settings["easing"]]
    return (
        {}
        if seconds.is_always(lambda known: known == 0)
        else {"duration": seconds, "p1": p1, "p2": p2}
    )


def change(x: Expansion, writes: Sequence[tuple[Term, str, Term]]) -> None:
    """Set or ease some properties, each given by its owner, path and value.

    Each property has a graph node of its own, since in Babylon.js one node moves one target.
    """
    eased = timing(x) if writes else {}
    if eased and may_follow(x):
        _follow(x, writes, eased)
        return

    def nodes(verb: str, **more: Value) -> list[int]:
        return [x.pointer(verb, at, path, new.type, value=new, **more) for at, path, new in writes]

    if not eased:
        x.chain(nodes("set"), "out", "done")
        return
    x.chain(easing := nodes("interpolate", **eased), "out")
    x.leave(easing[-1], "done", "done")
    if not isinstance(eased["duration"].source, Constant):
        # Even an easing over no time would wait for the next frame.
        x.chain(at_once := nodes("set"), "out", "done")
        choose = x.add("flow/branch", condition=x.math("gt", eased["duration"], 0.0))
        x.enter("in", choose)
        x.leave(choose, "true", easing[0])
        x.leave(choose, "false", at_once[0])


def _follow(
    x: Expansion, writes: Sequence[tuple[Term, str, Term]], eased: dict[str, Value]
) -> None:
    following, ease, step = Following(x, eased["duration"]), [], []
    eased = eased | {"duration": following.duration}
    for target, path, value in writes:
        owner, goal, type_ = following.held(target), following.held(value), value.type
        now = x.read(owner, path, type_)
        if path == "nodes/rotation":
            nearer = x.math("quatSlerp", now, goal, following.share)
        else:
            share = following.share
            if type_ != FLOAT:
                share = x.math(f"combine{type_[-1]}", *[share] * int(type_[-1]))
            nearer = x.math("mix", now, goal, share)
        ease.append(x.pointer("interpolate", owner, path, type_, value=goal, **eased))
        step.append(x.pointer("set", owner, path, type_, value=nearer))
    following.join(ease, step)
    x.leave(ease[-1], "done", "done")

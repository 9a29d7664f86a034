"""Behaviours that recase, measure and check a text, and that reorder a list."""

from collections.abc import Callable

from ....runtime.steps import Step
from ....values import Value
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, behaviour
from ..setting_parsers import choice
from ..values import ListHandle, as_number, as_text

CASES: dict[str, Callable[[str], str]] = {
    "uppercase": str.upper,
    "lowercase": str.lower,
    "first letter": lambda text: text[:1].upper() + text[1:],
}


@behaviour("TextCase", "in > out", settings={"mode": choice(*CASES)}, subject=lambda c: c["mode"])
def text_case(context: BehaviourContext) -> Actions:
    """Sends a text in upper case, in lower case, or with a capital first letter."""
    out, recase = context.out(), CASES[context.config["mode"]]
    return {"in": lambda instance, value: out(instance, context.limit_text(recase(as_text(value))))}


@behaviour("TextLength", "in > out", ignores_keys=True)
def text_length(context: BehaviourContext) -> Actions:
    """Sends how many characters a text has."""
    out = context.out()
    return {"in": lambda instance, value: out(instance, float(len(as_text(value))))}


@behaviour("TextSanitize", "in > good, bad", ignores_keys=True)
def text_sanitize(context: BehaviourContext) -> Actions:
    """Sends a text one way if it is all printable ASCII, and otherwise the other."""
    good, bad = context.out("good"), context.out("bad")

    def check(instance: int, value: Value) -> Step | None:
        text = context.limit_text(as_text(value))
        return (good if text.isascii() and text.isprintable() else bad)(instance, text)

    return {"in": check}


@behaviour(
    "ListOrder",
    "in > out",
    settings={"mode": choice("sort", "reverse", "shuffle"), "copy": False, "textAsNumbers": False},
    subject=lambda config: config["mode"],
)
def list_order(context: BehaviourContext) -> Actions:
    """Sorts, reverses or shuffles a list, and sends it."""
    config, lists, out = context.config, context.lists, context.out()

    def ordered(items: ListHandle) -> list[Value]:
        if config["mode"] == "reverse":
            return list(reversed(items))
        if config["mode"] == "shuffle":
            return [items[i] for i in sorted(range(len(items)), key=context.random)]
        return sorted(items, key=as_number if config["textAsNumbers"] else None)

    def reorder(instance: int, value: Value) -> Step | None:
        items = lists.of(value)
        context.signals.spend(32 * len(items))
        if config["copy"]:
            return out(instance, lists.new(ordered(items), items.is_text))
        return out(instance, lists.change(items, ordered(items)))

    return {"in": reorder}

"""Behaviours that reach beyond their instance: messages, removal and pausing."""

from collections.abc import Iterable

from ....graph import Usage
from ....runtime.steps import Step
from ....scene.model import VISIBLE
from ....values import Value
from ...gltf.properties import FLAGS
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, behaviour
from ..setting_parsers import choice
from ..signals import BULK
from .attaching import ALL_ATTACHED, LAST_ATTACHED
from .detectors import LAST_CONTACT, LAST_RAY_HIT, OBJECT_FILTER, object_filter
from .spawning import ALL_SPAWNED, LAST_SPAWNED

SELF, REPLY, CHOSEN = "self", "reply", "chosen object"
VISIBILITY = f"extensions/{FLAGS[VISIBLE]}/{VISIBLE}"


@behaviour("Mailbox", "> out", settings={"message": ""}, subject=lambda config: config["message"])
def mailbox(context: BehaviourContext) -> None:
    """Sends the value of a message, as soon as that is sent to the instance."""
    input_port = context.input_port("message", context.out())
    context.add_to(context.game.mailboxes[context.config["message"]], input_port)


@behaviour(
    "Message",
    "send > done",
    settings={
        "message": "",
        "target": choice(
            SELF,
            LAST_CONTACT,
            LAST_RAY_HIT,
            LAST_SPAWNED,
            ALL_SPAWNED,
            LAST_ATTACHED,
            ALL_ATTACHED,
            REPLY,
            CHOSEN,
        ),
        **OBJECT_FILTER,
    },
    subject=lambda config: f"{config['message']} to {config['target']}",
)
def message(context: BehaviourContext) -> Actions:
    """Runs the Mailboxes of some instances, and then goes on."""
    target, types, keep = context.config["target"], context.instances.types, object_filter(context)
    boxes = context.game.mailboxes[context.config["message"]]
    senders = context.game.shared_table(REPLY)
    known, done = context.game.shared_table(target), context.linked_ports("done")

    def recipients(instance: int) -> Iterable[int]:
        if target in (LAST_ATTACHED, ALL_ATTACHED):
            return context.game.attachments.of(instance)[-1 if target == LAST_ATTACHED else 0 :]
        if target in (CHOSEN, ALL_SPAWNED):
            context.signals.spend(len(types) * BULK // 16)
            return (
                keep(types)
                if target == CHOSEN
                else [i for i, by in known.items() if by == instance]
            )
        other = instance if target == SELF else known.get(instance)
        return [other] if other is not None and other in types else []

    def send(instance: int, value: Value) -> Step | None:
        deliveries = []
        for other in recipients(instance):
            if input_ports := boxes.of(types[other]):
                senders[other] = instance
                deliveries += [(input_port, other, value) for input_port in input_ports]
        return context.signals.deliver(
            deliveries + [(input_port, instance, value) for input_port in done]
        )

    return {"send": send}


@behaviour("Destroyer", "in > out", usage=Usage(writes=(f"/nodes/*/{VISIBILITY}",)))
def destroyer(context: BehaviourContext) -> Actions:
    """Has the instance removed when the next frame begins."""
    context.writes(VISIBILITY, "in")
    destroyed = context.instances.destroyed
    return {"in": context.passing("out", lambda instance, _: destroyed.setdefault(instance))}


@behaviour("PauseGame", "pause, play > pause, play", settings={"exempt": False})
def pause_game(context: BehaviourContext) -> Actions:
    """Stops physics and behaviours, or lets them go on."""
    if context.config["exempt"]:
        context.game.exempted.add(context.placement.type)
    return {
        "pause": context.passing("pause", lambda *_: context.game.set_paused(True)),
        "play": context.passing("play", lambda *_: context.game.set_paused(False)),
    }

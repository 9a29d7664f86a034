"""The behaviour that attaches one object to another."""

from ....graph import Usage
from ....runtime.steps import Step
from ....values import Value
from ..attachments import Attachment
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, behaviour
from ..signals import Action
from ..values import as_number
from .motion import POSES
from .spawning import spawner

LAST_ATTACHED, ALL_ATTACHED = "last attached", "all attached"


@behaviour(
    "Attacher",
    "on, off, x, y > on, off",
    settings={"objectType": "", "offsetX": 0.0, "offsetY": 0.0, "rotateAndScale": True},
    subject=lambda config: config["objectType"],
    usage=Usage(POSES),
    made_body=(),
)
def attacher(context: BehaviourContext) -> Actions:
    """Makes an object that has no body and goes along with the instance, or destroys it."""
    instances, attachments, config = context.instances, context.game.attachments, context.config
    (x, set_x), (y, set_y) = (
        context.stored_input(config[key], as_number) for key in ("offsetX", "offsetY")
    )
    make, made = spawner(context, is_remembered=False), context.instance_table()
    on, off = context.out("on"), context.out("off")

    def attached(instance: int) -> int | None:
        other: int | None = made.get(instance)
        return other if other in attachments.all and other not in instances.destroyed else None

    def attach(instance: int, value: Value) -> Step | None:
        if attached(instance) is not None:
            return None
        if (other := make(instance, instances.position(instance), value)) is None:
            return None
        made[instance], offset = other, (x(instance), y(instance))
        attachments.attach(other, Attachment(instance, offset, config["rotateAndScale"]))
        return on(instance, value)

    def destroy(instance: int, value: Value) -> Step | None:
        if (other := attached(instance)) is not None:
            instances.destroyed[other] = None
        return off(instance, value)

    def shifting(keep: Action) -> Action:
        def shift(instance: int, value: Value) -> None:
            keep(instance, value)
            if (other := attached(instance)) is not None:
                offset = x(instance), y(instance)
                attachments.all[other] = attachments.all[other]._replace(offset=offset)
                attachments.follow(other)

        return shift

    return {"on": attach, "off": destroy, "x": shifting(set_x), "y": shifting(set_y)}

"""The phases of a frame. A graph's schedule names them in the order that its format wants.

It may also name those that its nodes add as hooks.
"""

from collections.abc import Callable, Sized
from functools import partial
from math import inf, nan

from ..graph import PHYSICS
from ..maths.easing import ease
from ..scene.blending import blend_function
from .event_delivery import EventDelivery
from .machine import Hook, Machine
from .picking import refresh_hovers
from .state import TIME_TOLERANCE, AnimationPlayback

START, ANIMATIONS, EVENTS, TICK = "start", "animations", "events", "tick"
TRIGGERS, CARRIED = "triggers", "carried bodies"
"""After `PHYSICS`, the events of triggers; at a frame's end, the bodies under a moved parent."""
CUSTOM_EVENTS, TASKS = "custom events", "tasks"
"""The phases of the operations that other add-ons define: their events, and their lasting work."""
Phase = tuple[Sized, Callable[[Machine], None]]
"""A collection that is empty whenever the phase has nothing to do, and the phase's function."""


def start(machine: Machine) -> None:
    """Run the start handlers."""
    machine.dispatch([START], ())


def tick(machine: Machine) -> None:
    """Run the tick handlers."""
    state = machine.state
    machine.dispatch([TICK], (state.time, state.delta if state.frame else nan))


def events(delivery: EventDelivery, machine: Machine) -> None:
    """Deliver the custom events that were sent before this frame."""
    if count := machine.state.due_events:
        delivery.deliver(machine.outbox.take_events(count))


def delays(machine: Machine) -> None:
    """Run the `done` flows of the delays that are due, earliest first."""
    state = machine.state
    now = state.time + TIME_TOLERANCE
    if state.next_due > now:
        return
    due = sorted(
        (delay, reference) for reference, delay in state.delays.items() if delay.due <= now
    )
    machine.watch_delays([delay for delay, _ in due])
    for delay, reference in due:
        if state.remove_delay(reference):
            machine.run(machine.completions[delay.node])
    state.next_due = min(state.delays.values()).due if state.delays else inf


def interpolations(machine: Machine) -> None:
    """Advance each interpolation, and run the `done` flows of those that end."""
    state = machine.state
    slots, running, now = state.slots, state.interpolations, state.time
    state.epoch += 1
    if machine.observer:
        machine.observer.interpolating()
    if (known := machine.batch_interpolator.advance(state)) is None:
        return
    for slot, entry in list(running.items()):
        if running.get(slot) is not entry:
            continue
        began, duration, first, target, p1, p2, type_, is_rotation, _, node = entry
        if now - began + TIME_TOLERANCE >= duration:
            state.write(slot, target)
            machine.run(machine.completions[node])
        elif now > began and known and id(entry) in known:
            slots[slot] = known[id(entry)]
        elif now > began:
            amount = ease((now - began) / duration, p1, p2)
            slots[slot] = blend_function(type_, is_rotation)(first, target, amount)


def animations(machine: Machine) -> None:
    """Advance each playing animation, and run the `done` flows of those that end."""
    state, playbacks, clips = machine.state, machine.state.playbacks, machine.scene.animations
    for reference, playback in playbacks.copy().items():
        if playbacks.get(reference) is not playback:
            continue
        animation = clips[reference]
        position, finisher = _progress(playback, state.time)
        animation.apply(position, state.slots)
        if machine.observer:
            machine.observer.animating(reference, animation.slots, playback.node)
        state.epoch += 1
        if finisher is not None:
            del playbacks[reference]
            state.slots[animation.status] = False
            machine.run(machine.completions[finisher])


def _progress(playback: AnimationPlayback, now: float) -> tuple[float, int | None]:
    """Return an animation's position and, if it is over, the node whose `done` flow follows."""
    began, start, end, speed, node, stop, stop_node = playback
    direction = 1.0 if start < end else -1.0
    length, until_stop = (end - start) * direction, (stop - start) * direction
    travelled = (now - began) * speed
    reached = travelled + TIME_TOLERANCE * speed
    if reached >= until_stop and 0.0 <= until_stop < length:
        return stop, stop_node
    if reached >= length and length < inf:
        return end, node
    return start + travelled * direction, None


def by_name(machine: Machine) -> dict[str, Phase]:
    """Return the phases that a linked graph has."""
    state = machine.state
    phases: dict[str, Phase] = {
        START: (machine.handlers.get(START, ()), start),
        "hovers": (state.hovers, refresh_hovers),
        ANIMATIONS: (state.playbacks, animations),
        "interpolations": (state.interpolations, interpolations),
        EVENTS: (state.queue, partial(events, EventDelivery(machine))),
        TICK: (machine.handlers.get(TICK, ()), tick),
        "delays": (state.delays, delays),
    }
    if simulation := machine.simulation:
        machine.hooks[PHYSICS] = Hook(simulation.step)
        if simulation.has_moving_parents:
            machine.hooks[CARRIED] = Hook(simulation.follow_parents)
    for name, hook in machine.hooks.items():
        phases[name] = [hook], partial(_run_hook, hook)
    return phases


def _run_hook(hook: Hook, _machine: Machine) -> None:
    hook.run()

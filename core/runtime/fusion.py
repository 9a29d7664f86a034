"""Fusion: runs activations that always follow one another as one step.

A node that has no choice to make, such as `variable/set`, gives its work as effects: iterators that
do the work each time they are advanced. Zipping the effects of several nodes runs them all in one
`next`, and a counting loop over them runs many passes in one call.

A fused chain counts all its activations. Where a limit, an edit or an observer falls inside it, the
unfused steps run instead. So a run is the same with fusion as without.
"""

from collections import deque
from itertools import repeat, starmap, takewhile
from operator import length_hint, lt, setitem, truth

from .machine import Machine
from .operands import NO_ARGUMENTS, Operand, Stream
from .steps import FusedActivation, FusedChain, Step

LONGEST_CHAIN = 64
exhaust = deque[object](maxlen=0).extend


def together(effects: list[Stream] | tuple[Stream, ...]) -> Stream:
    """Return one iterator that advances some effects in order."""
    return effects[0] if len(effects) == 1 else zip(*effects or [NO_ARGUMENTS], strict=False)


def effects_of(
    machine: Machine, members: tuple[FusedActivation, ...], is_stale: bool
) -> list[Stream]:
    """Return a chain's effects, with the cache invalidated between a write and a cached read.

    `is_stale` says whether there has been a write since the epoch last rose.
    """
    effects: list[Stream] = []
    for member in members:
        if is_stale and member.reads_cached:
            effects.append(starmap(machine.state.invalidate_cache, NO_ARGUMENTS))
            is_stale = False
        effects += member.effects
        is_stale |= bool(member.written)
    return effects


def fuse(machine: Machine, chain: FusedChain, single: Step) -> Step:
    """Return a step that runs a whole chain, or else `single`, its first activation alone."""
    (members, following), state, observer = chain, machine.state, machine.observer
    effects, more = together(effects_of(machine, members, False)), len(members) - 1

    def step() -> Step | None:
        last = state.step + more
        if last > machine.next_limit_check or (observer and not observer.allows(members)):
            return single()
        next(effects)
        state.step = last
        state.epoch += 1
        if observer:
            observer.ran(members, 1)
        return following

    return step


def fuse_counting_loop(
    machine: Machine, members: tuple[FusedActivation, ...], slot: int, end: Operand, single: Step
) -> Step:
    """Return a step that runs many passes of a loop which counts a slot up to `end`.

    The first member is the loop's node, and the rest are its body. `single` runs one pass unfused.
    """
    state, slots, observer, size = (
        machine.state,
        machine.state.slots,
        machine.observer,
        len(members),
    )
    head = effects_of(machine, members[:1], True)
    body = effects_of(machine, members[1:], not head)
    owner, place, limit, is_fixed = repeat(slots), repeat(slot), end.stream, end.is_constant

    def step() -> Step | None:
        first, passes = slots[slot] + 1, (machine.next_limit_check - state.step + 1) // size
        if is_fixed:
            passes = min(passes, next(limit) - first)
        if passes < 2 or (observer and not observer.allows(members)):
            return single()
        indices = range(first, first + passes)
        counted = map(setitem, owner, place, indices)
        if is_fixed:
            exhaust(zip(counted, *body, strict=False))
        else:
            goes_on, left = takewhile(truth, map(lt, indices, limit)), repeat(None, passes)
            exhaust(zip(counted, *head, goes_on, *body, left, strict=False))
            passes -= length_hint(left)
            slots[slot] = first + passes - 1
        if not passes:
            return single()
        state.step += passes * size - 1
        state.epoch += 1
        if observer:
            observer.ran(members, passes)
        return step

    return step

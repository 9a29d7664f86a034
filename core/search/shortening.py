"""Shortens the actions that lead to a fault, by delta debugging."""

from collections.abc import Callable, Iterator

from .actions import Actions, SearchAction

Trial = Callable[[Actions], Actions | None]
"""Plays actions from the beginning, and returns those up to the fault, or None without it."""


def shorten(actions: Actions, trial: Trial, is_spent: Callable[[], bool]) -> Actions:
    """Return actions with the same fault, with as few inputs and then frames as can be found.

    The first action plays frame 0, and stays. Once `is_spent`, the best so far is returned.
    """
    best = actions
    while not is_spent():
        before = best
        best = _with_fewer_actions(best, trial, is_spent)
        for candidate in _without_an_input(best):
            if not is_spent() and (found := trial(candidate)):
                best = found
                break
        if best == before:
            break
    return _with_fewer_frames(_joined(best, trial), trial, is_spent)


def _with_fewer_actions(best: Actions, trial: Trial, is_spent: Callable[[], bool]) -> Actions:
    size = len(best) - 1
    while size:
        start = 1
        while start < len(best) and not is_spent():
            found = trial(best[:start] + best[start + size :])
            best, start = (found, start) if found else (best, start + size)
            if not found and size <= 3:  # A toggle's two clicks may begin anywhere.
                start -= size - 1
        size = size // 2 if size > 6 else min(size - 1, 3)
    return best


def _without_an_input(actions: Actions) -> Iterator[Actions]:
    """Yield the actions with one input left out, but its frames kept."""
    for place, action in enumerate(actions):
        if action.given:
            yield (*actions[:place], SearchAction(None, action.frames), *actions[place + 1 :])


def _joined(actions: Actions, trial: Trial) -> Actions:
    """Return the actions with each wait added to the action before it."""
    joined = [actions[0]]
    for action in actions[1:]:
        if action.given or len(joined) == 1:
            joined.append(action)
        else:
            joined[-1] = joined[-1]._replace(frames=joined[-1].frames + action.frames)
    return trial(tuple(joined)) or actions


def _with_fewer_frames(best: Actions, trial: Trial, is_spent: Callable[[], bool]) -> Actions:
    """Bisect each action's frames, trying a single frame first."""
    place = 1
    while place < len(best):
        too_few = 0
        while place < len(best) and best[place].frames > too_few + 1 and not is_spent():
            frames = (too_few + best[place].frames) // 2 if too_few else 1
            found = trial((*best[:place], best[place]._replace(frames=frames), *best[place + 1 :]))
            best, too_few = (found, too_few) if found else (best, frames)
        place += 1
    return best

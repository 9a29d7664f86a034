"""Pictures as coloured triangles in Blender's world, and how two of them differ."""

from typing import NamedTuple

import numpy as np

TOLERANCE = 0.003
"""In metres, and in linear colour. It grows with a picture that reaches beyond 30 m."""
WHITE, BLACK = np.ones(3), np.zeros(3)
PLAIN = (*WHITE, *BLACK, 0.0)
"""The look of a surface without a material."""


class Patch(NamedTuple):
    """The triangles of one object that have one material."""

    name: str
    points: np.ndarray
    triangles: np.ndarray
    look: tuple[float, ...]
    """Base colour, emission, and 1 if a texture tints the base colour."""


def light_patch(name, place, aim, colour, watts):
    """Return a light as a triangle without area, which is a metre long if the light has an aim."""
    tip = place if aim is None else place + aim / (np.linalg.norm(aim) or 1)
    look = (*colour, watts / 100, 0, 0, 2)
    return Patch(name, np.array([place, tip]), np.array([[0, 1, 1]]), look)


def reach(picture):
    """Return the largest coordinate, which is not finite if any of them is not."""
    return np.max([0.0, *(abs(patch.points).max() for patch in picture)])


def difference(first, second):
    """Say how two pictures differ. The text is empty if they do not."""
    counts = [sum(len(patch.triangles) for patch in each) for each in (first, second)]
    if counts[0] != counts[1]:
        names = [sorted(patch.name for patch in each) for each in (first, second)]
        return f"{counts[0]} triangles in {names[0]} against {counts[1]} in {names[1]}"
    return surface_difference(first, second)


def surface_difference(first, second):
    """Say how two pictures differ, where a surface that is there twice counts once."""
    allowed = TOLERANCE * max(1, reach(first) / 30)
    return _unmatched(first, second, allowed) or _unmatched(second, first, allowed)


def is_wrong_alike(right, own, other):
    """Whether each surface that one picture lacks or has wrong is just so in another."""
    allowed = TOLERANCE * max(1, reach(right) / 30)
    wrong, lacking = (
        [e for e in a if _unmatched([e], b, allowed)] for a, b in ((own, right), (right, own))
    )
    is_alike = not _unmatched(wrong, other, allowed) and all(
        _unmatched([e], other, allowed) for e in lacking
    )
    return bool(wrong or lacking) and is_alike


def distance(first, second):
    """Return how far apart two pictures are, if they differ only in places, and otherwise 0."""
    looks = [{np.round(each.look, 2).tobytes() for each in own} for own in (first, second)]
    counts = [sum(len(patch.triangles) for patch in each) for each in (first, second)]
    if looks[0] != looks[1] or counts[0] != counts[1] or not first:
        return 0.0
    a, b = ([_corners(each)[:, :3] for each in own] for own in (first, second))
    return max(_gap(each, np.concatenate(other)) for own, other in ((a, b), (b, a)) for each in own)


def _corners(patch):
    points = patch.points[np.unique(patch.triangles)]
    return np.c_[points, np.tile(patch.look, (len(points), 1))]


def _gap(own, others):
    """Return how far the loneliest row of one array is from the nearest row of another."""
    own = own[:: 1 + len(own) // 300]
    squares = (own**2).sum(1)[:, None] + (others**2).sum(1) - 2 * own @ others.T
    return abs(squares.min(1).max()) ** 0.5


def _unmatched(picture, other, allowed):
    others = np.concatenate([np.empty((0, 3 + len(PLAIN))), *map(_corners, other)])
    for patch in picture:
        own = _corners(patch)
        if _gap(own, others) < allowed:
            continue
        if not (gap := _gap(own[:, :3], others[:, :3])) < allowed:
            return f"{patch.name} is {gap:.3g} m off"
        near = {each.look for each in other if _gap(own[:, :3], each.points) < allowed}
        return f"{patch.name} looks {np.round(patch.look, 3)} against {np.round([*near], 3)}"
    return ""


def assert_same(first, second, what):
    found = difference(first, second)
    assert not found, f"{what}: {found}"

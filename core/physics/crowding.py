"""Counts the pairs of colliders that a step would have to look at, before it runs out of memory."""

import numpy as np
from numpy.typing import NDArray


def has_more_pairs(boxes: NDArray[np.float64], limit: int) -> bool:
    """Whether more pairs of some boxes overlap than a limit. A row is two corners and an owner.

    Boxes with the same owner make no pair.
    """
    if len(boxes) * (len(boxes) - 1) // 2 <= limit:
        return False
    axis = int(boxes[:, :3].std(axis=0).argmax())
    boxes = boxes[boxes[:, axis].argsort()]
    ends, count = np.searchsorted(boxes[:, axis], boxes[:, axis + 3], "right"), 0
    if (ends - np.arange(1, len(boxes) + 1)).sum() <= limit:
        return False
    for index, end in enumerate(ends.tolist()):
        own, later = boxes[index], boxes[index + 1 : end]
        meets = ((later[:, :3] <= own[3:6]) & (later[:, 3:6] >= own[:3])).all(axis=1)
        count += int((meets & (later[:, 6] != own[6])).sum())
        if count > limit:
            return True
    return False

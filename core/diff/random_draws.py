"""Gives two versions the same random numbers, so that they never differ by chance.

A player's own numbers depend on the order of nodes and on the count of activations. Here, a node
that both versions use in the same statements draws the same series in both. All other nodes get
one number a frame, so it does not matter which of them stands for which.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping

from ..maths.random_numbers import draw
from ..pseudocode import Statements
from ..pseudocode.terms import within
from ..runtime.operands import Getter
from ..runtime.state import State

TABLE = "paired draws"


def paired_series(old: Statements, new: Statements) -> tuple[dict[int, int], dict[int, int]]:
    """Return, for each version, the number of the series of each random node that has a partner."""
    uses = _uses(old), _uses(new)
    counts = [Counter(each.values()) for each in uses]
    shared = sorted(key for key in counts[0] if counts[0][key] == counts[1][key] == 1)
    numbers = {key: number for number, key in enumerate(shared, 1)}
    first, second = (
        {n: numbers[key] for n, key in each.items() if key in numbers} for each in uses
    )
    return first, second


def _uses(statements: Statements) -> dict[int, tuple[tuple[str, int], ...]]:
    """Return the statements that read each random node, and its place among their random nodes."""
    found: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for statement in statements.values():
        if statement.line.is_random:
            terms = within([statement.line], lambda term: not term.is_random)
            nodes = (each.random_node for each in terms if each.random_node is not None)
            following = (statements[link.node].line.digest for link in statement.targets)
            digest = statement.line.digest + "".join(following)
            for place, node in enumerate(nodes):
                found[node].append((digest, place))
    return {node: tuple(sorted(uses)) for node, uses in found.items()}


def paired_draws(state: State, series: Mapping[int, int], node: int) -> Getter:
    """Return the function that gives a node's random numbers."""
    if node not in series:
        return lambda: draw(state.seed, state.frame)
    number, table = series[node], state.table(TABLE)

    def get() -> float:
        frame, step, count = table.get(node, (-1, 0, 0))
        if (frame, step) != (state.frame, state.step):
            count = count + 1 if frame == state.frame else 0
            table[node] = state.frame, state.step, count
        return draw(state.seed, state.frame, number, count)

    return get

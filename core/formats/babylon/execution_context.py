"""An execution context: one running copy of a graph, with variables of its own."""

from typing import NamedTuple

CONTEXTS = "/contexts"
"""The collection in a reference to a context's variables, such as `/contexts/0`."""


class ExecutionContext(NamedTuple):
    """One running copy of a graph."""

    label: str
    graph: int
    variables: dict[str, int]
    """The index of each variable among those of the whole file, by name."""

"""Turns an imported glTF graph into trees, which compile to a graph that does the same."""

from .converting import tree_from_graph
from .layout import Places
from .sources import GraphSource, read_draft, read_imported

__all__ = ["GraphSource", "Places", "read_draft", "read_imported", "tree_from_graph"]

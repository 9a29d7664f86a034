"""Compares two versions of a graph: their logic as text, and their behaviour by playing both."""

from .comparison import Comparison, Verdict, compare
from .versions import GraphVersion, open_version

__all__ = ["Comparison", "GraphVersion", "Verdict", "compare", "open_version"]

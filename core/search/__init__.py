"""Searches the runs of a graph, as a fuzzer searches those of a program.

`Search` drives a `SearchTarget`. `CoveredRun` is the target for one player, and one that holds two
of them drives both in lockstep. Budgets count work, never time, so a seed repeats a search.
"""

from .actions import Actions, SearchAction, actions_for
from .covered_run import CoveredRun
from .searching import Budget, Feature, Search, SearchTarget
from .shortening import shorten

__all__ = [
    "Actions",
    "Budget",
    "CoveredRun",
    "Feature",
    "Search",
    "SearchAction",
    "SearchTarget",
    "actions_for",
    "shorten",
]

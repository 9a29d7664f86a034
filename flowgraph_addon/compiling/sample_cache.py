"""Keeps what has been sampled from one build of a program to the next."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TypeVar, cast

from .. import file_state

_Result = TypeVar("_Result")


@dataclass
class KeptSamples:
    """For each program, what its last build has sampled, by all that this depended on."""

    by_program: dict[Hashable, dict[Hashable, object]] = field(default_factory=dict)


_samples = file_state.part(KeptSamples)


class SampleCache:
    """The samples of one build. They replace those of the build before."""

    def __init__(self, program: Hashable) -> None:
        """`program` tells the program from all others in the file."""
        self._earlier = _samples.by_program.get(program, {})
        self._used = _samples.by_program[program] = dict[Hashable, object]()

    def get(self, state: Hashable, sample: Callable[[], _Result]) -> _Result:
        """Return the result of `sample`, which must depend on nothing but `state`."""
        if state not in self._used:
            self._used[state] = self._earlier[state] if state in self._earlier else sample()
        return cast(_Result, self._used[state])

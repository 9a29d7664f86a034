"""A report to read in a terminal."""

import json
from collections.abc import Iterable, Iterator

from ...diagnostics import printable
from ..results import Result
from .summaries import Totals, figures, sentence, verdict


def report(results: Iterable[Result]) -> Iterator[str]:
    totals = Totals()
    for result in results:
        totals.add(result)
        yield "".join(f"{printable(line)}\n" for line in _lines(result))
    yield f"{totals}\n"


def _lines(result: Result) -> Iterator[str]:
    yield f"{result['path']}: {verdict(result)}"
    for found in result["diagnostics"]:
        yield f"  {found['severity']} [{found['code']}] {sentence(found)}"
        if found["location"]:
            yield f"      at {found['location']} (id {found['id']})"
        yield f"      {found['advice']}"
        if "scenario" in found:
            scenario = json.dumps(found["scenario"])
            is_short = len(scenario) <= 400
            yield f"      scenario: {scenario if is_short else 'long; use --scenarios DIR'}"
    for test in result["tests"]:
        yield f"  {'passed' if test['passed'] else 'FAILED'}: {test['name']}"
    yield from (f"  {line}" for line in figures(result))
    yield ""

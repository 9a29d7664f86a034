"""The sentences and helpers that several reports share."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

from ...diagnostics import plural
from ..results import Finding, Result, names

WHY = {"baseline": "in the baseline", "silence": "silenced"}
MOST_LISTED = 40


def verdict(result: Result) -> str:
    """Return the worst severity in a result: "error", "warning", or else "fine"."""
    severities = {each["severity"] for each in result["diagnostics"]}
    return next((worst for worst in ("error", "warning") if worst in severities), "fine")


class Totals:
    """Counts the files with each verdict, and the findings that do not count."""

    def __init__(self) -> None:
        self._verdicts, self._suppressed = Counter[str](), Counter[str]()

    def add(self, result: Result) -> None:
        self._verdicts[verdict(result)] += 1
        self._suppressed.update(each["suppression"]["by"] for each in result["suppressed"])

    def __str__(self) -> str:
        verdicts = self._verdicts
        return (
            f"{plural(verdicts.total(), 'file')}: {verdicts['error']:,} with errors, "
            f"{verdicts['warning']:,} with warnings only, {verdicts['fine']:,} fine. "
            f"{_not_counted(self._suppressed)}"
        ).strip()


def _not_counted(counts: Counter[str]) -> str:
    parts = [f"{plural(counts[by], 'finding')} {words}" for by, words in WHY.items() if counts[by]]
    return f"Not counted: {', '.join(parts)}." if parts else ""


def excuse(found: Finding) -> str:
    """Return why a suppressed finding does not count, such as `silenced: it is meant`."""
    by, reason = found["suppression"]["by"], found["suppression"]["reason"]
    return f"{WHY[by]}: {reason}" if reason else WHY[by]


def sentence(found: Finding) -> str:
    """Return a finding's message, followed by the names of what it concerns."""
    concerned = names(found)
    return found["message"] + (f" Concerns: {', '.join(concerned)}." if concerned else "")


def figures(result: Result) -> Iterator[str]:
    """Yield lines about how a file's graphs were exercised, its tests, and what is suppressed."""
    for each in result["exercised"]:
        yield (
            f"Graph {each['graph']}: {each['covered']:,} of {each['nodes']:,} nodes ran in "
            f"{each['seconds']:g} s of play, over {plural(each['states'], 'state')}. "
            f"Slowest tick: {each['slowest_tick_ms']:.2f} ms, in frame {each['slowest_frame']}."
        )
        yield from _unreached(each["never_ran"])
    if tests := result["tests"]:
        yield f"{sum(each['passed'] for each in tests)} of {len(tests)} tests passed."
    if suppressed := result["suppressed"]:
        yield _not_counted(Counter(each["suppression"]["by"] for each in suppressed))


def _unreached(locations: list[str]) -> Iterator[str]:
    """Yield the numbers of some nodes. Where several lists have them, each list gets a line."""
    lists: dict[str, list[str]] = {}
    for location in locations[:MOST_LISTED]:
        parent, _, number = location.rpartition("/")
        lists.setdefault(parent, []).append(number)
    for place, (parent, numbers) in enumerate(lists.items(), 1):
        where = f" in {parent}" if len(lists) > 1 else ""
        rest = len(locations) - MOST_LISTED if place == len(lists) else 0
        more = f" and {rest:,} more" if rest > 0 else ""
        yield f"Nodes that no run reached{where}: {', '.join(numbers)}{more}."


def json_list(opening: str, items: Iterable[object], closing: str) -> Iterator[str]:
    """Yield a JSON array one item at a time, between an opening and a closing text."""
    yield opening
    for position, item in enumerate(items):
        # Half of a surrogate pair in a name would make strict parsers refuse the whole report.
        whole = json.loads(json.dumps(item, ensure_ascii=False).encode(errors="replace"))
        yield f"{',' if position else ''}\n{json.dumps(whole)}"
    yield f"\n{closing}\n"

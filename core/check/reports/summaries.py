"""What the reports say alike."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

from ..results import Finding, Result, names


def verdict(result: Result) -> str:
    """The worst severity in a result: "error", "warning", or else "fine"."""
    severities = {each["severity"] for each in result["diagnostics"]}
    return next((worst for worst in ("error", "warning") if worst in severities), "fine")


def totals(verdicts: Counter[str]) -> str:
    count = verdicts.total()
    return (
        f"{count:,} file{'s' * (count != 1)}: {verdicts['error']:,} with errors, "
        f"{verdicts['warning']:,} with warnings only, {verdicts['fine']:,} fine"
    )


def sentence(found: Finding) -> str:
    concerned = names(found)
    return found["message"] + (f" Concerns: {', '.join(concerned)}." if concerned else "")


def figures(result: Result) -> Iterator[str]:
    for each in result["exercised"]:
        yield (
            f"Graph {each['graph']}: {each['covered']:,} of {each['nodes']:,} nodes ran in "
            f"{each['seconds']:g} s of play. Slowest tick: {each['slowest_tick_ms']:.2f} ms, "
            f"in frame {each['slowest_frame']}."
        )
    if tests := result["tests"]:
        yield f"{sum(each['passed'] for each in tests)} of {len(tests)} tests passed."


def json_list(opening: str, items: Iterable[object], closing: str) -> Iterator[str]:
    yield opening
    for position, item in enumerate(items):
        # Half of a surrogate pair in a name would make strict parsers refuse the whole report.
        whole = json.loads(json.dumps(item, ensure_ascii=False).encode(errors="replace"))
        yield f"{',' * bool(position)}\n{json.dumps(whole)}"
    yield f"\n{closing}\n"

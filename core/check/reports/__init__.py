"""Reports. Each takes results one at a time and yields text, so that none is held in memory."""

from collections.abc import Callable, Iterable, Iterator

from ..results import Result
from . import html_page, junit, sarif, text
from .summaries import json_list

Report = Callable[[Iterable[Result]], Iterator[str]]


def _json(results: Iterable[Result]) -> Iterator[str]:
    return json_list('{"files": [', results, "]}")


REPORTS: dict[str, Report] = {
    "text": text.report,
    "json": _json,
    "junit": junit.report,
    "sarif": sarif.report,
    "html": html_page.report,
}

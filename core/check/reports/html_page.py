"""One HTML page that needs no other file, and has no script."""

import html
import json
from collections.abc import Iterable, Iterator

from ...diagnostics import printable
from ..results import Finding, Result, names
from .summaries import Totals, excuse, figures, verdict

HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Flowgraph check</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem;
  display: flex; flex-direction: column; gap: .5rem; overflow-wrap: anywhere; }
header { order: -3; } h1 { margin: 0; } p { margin: .2rem 0; }
.error { --hue: #c62828; order: -2; } .warning { --hue: #9a6100; order: -1; }
.fine { --hue: #2e7d32; } .info { --hue: #5f6b76; }
body > details { border: 1px solid #8885; border-left: 4px solid var(--hue); border-radius: 4px;
  padding: .4rem .8rem; }
summary { cursor: pointer; } body > details > summary { font-weight: 600; }
b { background: var(--hue); color: #fff; border-radius: 3px; padding: 0 .4rem; font-size: 85%; }
article { border-top: 1px solid #8884; margin-top: .5rem; padding-top: .4rem; }
.quiet { opacity: .75; font-size: 92%; } pre { white-space: pre-wrap; }
</style>
<body>
"""


def report(results: Iterable[Result]) -> Iterator[str]:
    totals = Totals()
    yield HEAD
    for result in results:
        totals.add(result)
        yield "".join(_file(result))
    # It comes last, when the totals are known; the style sheet shows it first.
    yield f"<header><h1>Flowgraph check</h1><p>{totals}</p></header>\n</body></html>\n"


def _text(text: str) -> str:
    return html.escape(printable(text)).encode("ascii", "xmlcharrefreplace").decode()


def _file(result: Result) -> Iterator[str]:
    worst = verdict(result)
    yield f'<details class="{worst}"{"" if worst == "fine" else " open"}>'
    yield f"<summary><b>{worst}</b> {_text(result['path'])}</summary>"
    yield from (f'<p class="quiet">{_text(line)}</p>' for line in figures(result))
    for found in result["diagnostics"]:
        yield from _finding(found)
    if result["suppressed"]:
        yield "<details><summary>Not counted</summary>"
        for found in result["suppressed"]:
            yield from _finding(found)
        yield "</details>"
    if result["tests"]:
        yield "<details><summary>Tests</summary>"
        for test in result["tests"]:
            style, word = ("fine", "passed") if test["passed"] else ("error", "failed")
            yield f'<p class="{style}"><b>{word}</b> {_text(test["name"])}</p>'
        yield "</details>"
    yield "</details>\n"


def _finding(found: Finding) -> Iterator[str]:
    is_suppressed = "suppression" in found
    yield f'<article class="{"info" if is_suppressed else found["severity"]}">'
    yield f"<p><b>{found['code']}</b> {_text(found['message'])}</p>"
    if is_suppressed:
        yield f"<p>This {found['severity']} is {_text(excuse(found))}.</p>"
    if concerned := names(found):
        yield f"<p>Concerns: {_text(', '.join(concerned))}</p>"
    place = f"<code>{_text(found['location'])}</code> (id {found['id']})"
    yield f'<p class="quiet">{_text(found["advice"])} {place}</p>'
    if "scenario" in found:
        scenario = _text(json.dumps(found["scenario"]))
        yield f'<details class="quiet"><summary>Scenario</summary><pre>{scenario}</pre></details>'
    yield "</article>"

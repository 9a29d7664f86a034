"""JUnit XML: a suite for each file, with a case for its diagnostics and one for each test.

A finding that is in the baseline, or silenced, is a skipped case.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, tostring

from ...diagnostics import printable
from ..results import Finding, Result
from .summaries import excuse, figures, sentence


def report(results: Iterable[Result]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="utf-8"?>\n<testsuites name="flowgraph check">\n'
    for result in results:
        yield tostring(_suite(result), "us-ascii").decode() + "\n"
    yield "</testsuites>\n"


def _suite(result: Result) -> Element:
    path = printable(result["path"])
    errors = [each for each in result["diagnostics"] if each["severity"] == "error"]
    others = [each for each in result["diagnostics"] if each["severity"] != "error"]
    suite = Element("testsuite", name=path, errors="0")
    # Jenkins takes what precedes a class name's last dot for a package.
    origin = {"classname": path.replace(".", "_"), "file": path}
    case = SubElement(suite, "testcase", origin, name="check")
    if errors:
        failure = SubElement(
            case, "failure", type=errors[0]["code"], message=printable(sentence(errors[0]))
        )
        failure.text = "\n".join(map(_line, errors))
    SubElement(case, "system-out").text = "\n".join([*map(_line, others), *figures(result)])
    seen = Counter(["check"])
    for test in result["tests"]:
        # GitLab shows only the first of the cases that share a name.
        name = printable(test["name"])
        seen[name] += 1
        name += f" ({seen[name]})" if seen[name] > 1 else ""
        case = SubElement(suite, "testcase", origin, name=name)
        if not test["passed"]:
            reason = printable(test["reason"])
            SubElement(case, "failure", message=reason).text = reason
    for found in result["suppressed"]:
        case = SubElement(suite, "testcase", origin, name=f"{found['code']} {found['id']}")
        SubElement(case, "skipped", message=printable(excuse(found))).text = _line(found)
    suite.set("skipped", str(len(result["suppressed"])))
    suite.set("tests", str(len(suite)))
    suite.set("failures", str(len(suite.findall("testcase/failure"))))
    return suite


def _line(found: Finding) -> str:
    head = f"{found['severity']} [{found['code']}] {found['location']}"
    return printable(f"{head}: {sentence(found)} {found['advice']}")

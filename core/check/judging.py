"""Decides which of a file's findings count, by the settings, the silences and the baseline."""

from collections import Counter
from collections.abc import Sequence

from ..diagnostics import Diagnostic
from ..formats.gltf.subjects import IN_GRAPH
from .baseline import Baseline
from .places import digest
from .results import Finding, Result, Suppression, ensure_failures_are_errors, finding
from .settings import FileSettings, Silence

NEVER_KNOWN = ("crash", "timeout", "unreadable", "expectation", "sub-test")
"""The codes that no baseline holds: they mean that a file was not checked, or a test failed."""


class Judge:
    """Applies the settings to each result of one run."""

    def __init__(
        self, silences: Sequence[Silence], baseline: Baseline | None, is_recording: bool
    ) -> None:
        self._silences, self._baseline, self._is_recording = silences, baseline, is_recording
        self._tried: dict[str, bool] = {}
        """By the place of each silence whose paths were checked: whether it matched a finding."""

    @property
    def idle_silences(self) -> list[str]:
        """The places of the silences that matched nothing, though their paths were checked."""
        return [place for place, has_matched in self._tried.items() if not has_matched]

    def judge(self, result: Result, settings: FileSettings) -> None:
        """Change a result in place, so that it has an error just if the file fails."""
        _identify(result["diagnostics"])
        self._silence(result)
        is_ignored = settings.is_ignored
        result["diagnostics"] = [d for d in result["diagnostics"] if not is_ignored.get(d["code"])]
        self._compare(result, settings)
        for each in result["diagnostics"]:
            is_warning = each["severity"] == "warning"
            if each["code"] in is_ignored or (is_warning and settings.fail_on == "warning"):
                each["severity"] = "error"
        if settings.min_coverage and not is_ignored.get("low-coverage"):
            result["diagnostics"] += _low_coverage(result, settings.min_coverage)
        ensure_failures_are_errors(result)

    def _silence(self, result: Result) -> None:
        for silence in (each for each in self._silences if each.paths.match(result["path"])):
            matched = [each for each in result["diagnostics"] if _is_silenced(each, silence)]
            self._tried[silence.place] = self._tried.get(silence.place, False) or bool(matched)
            _suppress(result, matched, Suppression(by="silence", reason=silence.reason))

    def _compare(self, result: Result, settings: FileSettings) -> None:
        if not self._baseline:
            return
        findings = [
            each
            for each in result["diagnostics"]
            if each["severity"] != "info" or each["code"] in settings.is_ignored
            if each["code"] not in NEVER_KNOWN
        ]
        is_checked = all(each["code"] not in ("crash", "timeout") for each in result["diagnostics"])
        if self._is_recording and is_checked:
            self._baseline.record(result["path"], findings)
        if is_checked:
            known = self._baseline.known(result["path"], findings)
            _suppress(result, known, Suppression(by="baseline", reason=""))


def _identify(findings: list[Finding]) -> None:
    """Make the ids unique in a file: by the asset in a .blend, and by numbering equal ones."""
    seen = Counter[str]()
    for each in sorted(findings, key=lambda found: (len(found["location"]), found["location"])):
        id_ = digest(each["id"], each["asset"]) if "asset" in each else each["id"]
        seen[id_] += 1
        each["id"] = id_ if seen[id_] == 1 else f"{id_}-{seen[id_]}"


def _is_silenced(found: Finding, silence: Silence) -> bool:
    place = IN_GRAPH.match(found["location"])
    is_at_node = place is not None and (place[2], int(place[3])) == ("nodes", silence.node)
    return found["code"] == silence.code and (is_at_node or found["id"] == silence.id)


def _suppress(result: Result, findings: list[Finding], suppression: Suppression) -> None:
    for each in findings:
        each["suppression"] = suppression
    result["suppressed"] += findings
    result["diagnostics"] = [each for each in result["diagnostics"] if "suppression" not in each]


def _low_coverage(result: Result, least: float) -> list[Finding]:
    low = (each for each in result["exercised"] if 100 * each["covered"] < least * each["nodes"])
    messages = (
        f"Of graph {each['graph']}, {each['covered']:,} of {each['nodes']:,} nodes ran, "
        f"which is less than {least:g}%."
        for each in low
    )
    return [finding(Diagnostic("low-coverage", "error", each)) for each in messages]

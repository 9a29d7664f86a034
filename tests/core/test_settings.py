"""`flowgraph.toml`, the baseline, silencing, and the options by which `check` fails."""

import json
from pathlib import Path

import junitparser
import pytest
from flowgraph_core.check.settings_file import read_settings
from flowgraph_core.cli import main
from sarif_pydantic import Sarif
from support.scenes import named


def asset(path, *faulty, order=("Door", "Lid", "Box"), padding=0, duration=-1.0):
    """Each of the `faulty` nodes gets a click that fails, which is a warning."""
    b = named(*order)
    for each in range(padding):
        b.node("event/onStart").to(b.log(f"line {each}"))
    for name in faulty:
        delay = b.node("flow/setDelay", duration=duration)
        b.node("event/onSelect", {"nodeIndex": order.index(name)}).to(delay)
    Path(path).parent.mkdir(exist_ok=True)
    b.save(path)


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(["check", "--jobs=1", *arguments])
        run.out, run.err = capsys.readouterr()
        return status

    return run


def findings(check, *arguments, key="diagnostics"):
    check("--format=json", *arguments)
    files = json.loads(check.out)["files"]
    return {f["path"]: [d for d in f[key] if d["severity"] != "info"] for f in files}


def test_settings_are_found_above_and_go_by_path_and_the_command_line_wins(check, monkeypatch):
    for path in ("new/a.glb", "old/a.glb", "junk/a.glb"):
        asset(path, "Door")
    Path("flowgraph.toml").write_text(
        'fail-on = "warning"\nexclude = ["junk"]\n[[rules]]\npaths = ["old/**"]\nfail-on = "error"'
    )
    monkeypatch.chdir("new")
    found = findings(check, "..")
    worst = {path: {each["severity"] for each in own} for path, own in found.items()}
    assert worst == {"../new/a.glb": {"error"}, "../old/a.glb": {"warning"}}
    assert check("a.glb", "--fail-on=error") == check("a.glb", "--no-config") == 0
    assert check("../old", "--fail-on=warning") == check("../junk/a.glb") == 1


def test_later_rules_override_earlier_ones(tmp_path):
    (path := tmp_path / "other.toml").write_text(
        'effort = 2\nignore = ["repair-*", "timeout"]\n'
        '[[rules]]\npaths = "**/big?.glb"\neffort = 0.5\nseed = 3\npromote = ["timeout"]\n'
        '[[rules]]\npaths = ["a/*"]\nseed = 0\nexercise = false\nscene = "room.glb"'
    )
    plain, big, both = (
        read_settings(path).for_file(str(tmp_path / each))
        for each in ("big.glb", "big1.glb", "a/b/big2.glb")
    )
    assert (plain.effort, plain.seed, plain.is_ignored["timeout"]) == (2, None, True)
    assert (big.effort, big.seed, big.is_ignored["timeout"]) == (0.5, 3, False)
    assert (both.seed, both.exercise, both.scene) == (0, False, str(tmp_path / "room.glb"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\nefort = 2", "s.toml:2: efort: There is no such key here. Did you mean effort?"),
        ("seed = true", "s.toml:1: seed: Expected a whole number, but found true."),
        ("effort = nan", "effort: Expected a number above 0"),
        ('ignore = ["nope"]', "'nope' is not a diagnostic code"),
        ("min-coverage = 2027-01-01", "min-coverage: Expected a percentage"),
        ('[[rules]]\npaths = "a"\nseed = 1\n[[rules]]\npaths = "b"\nseed = ""', ":6: seed in"),
        ('[[rules]]\npaths = "a"\njobs = 1', "s.toml:3: jobs in [[rules]]: There is no such key"),
        ("\n[[rules]]\nseed = 1", "s.toml:2: [[rules]]: It needs paths"),
        ("[rules]", "[[rules]]"),
        ('[[silence]]\npaths = "a"\ncode = "timeout"', "either an id or a node"),
        ("seed = ", "is not TOML"),
        ('baseline = "none.json"', "--write-baseline"),
        ('baseline = "s.toml"', "is not a baseline"),
    ],
)
def test_a_fault_in_the_settings_says_where(text, words, check):
    Path("s.toml").write_text(text)
    assert check("a.glb", "--config", "s.toml") == 2
    assert words in check.err


def test_only_new_findings_fail_whatever_the_order_of_the_nodes(check):
    options = ("a.glb", "--fail-on=warning", "--baseline=known/b.json")
    asset("b.glb", "Box")
    assert check("b.glb", *options[1:], "--write-baseline") == 0
    asset("a.glb", "Door", "Lid")
    assert check(*options) == 1
    assert check(*options, "--write-baseline") == 0
    assert list(json.loads(Path("known/b.json").read_text())["files"]) == ["../a.glb", "../b.glb"]
    asset("a.glb", "Lid", "Box", "Door", order=("Box", "Lid", "Door"), padding=2)
    new = findings(check, *options)["a.glb"]
    assert {each["location"].rpartition("/nodes/")[2].split("/")[0] for each in new} == {"7"}
    asset("a.glb", "Lid", duration=-2.0)
    assert check(*options) == 0
    assert "that this run has not" in check.err


def test_a_failed_test_is_never_in_the_baseline(check):
    expect = [{"time": 0.1, "pointer": "/nodes/0/scale", "equals": [2, 2, 2]}]
    Path("a.scenario.json").write_text(json.dumps({"version": 1, "expect": expect}))
    asset("a.glb", "Door")
    assert check("a.glb", "--baseline=b.json", "--write-baseline") == 1
    assert "expectation" not in Path("b.json").read_text()


def test_one_finding_is_silenced_and_each_report_says_so(check):
    asset("a.glb", "Door", "Lid")
    first, *others = findings(check, "a.glb")["a.glb"]
    entry = f'[[silence]]\npaths = "a.glb"\ncode = "{first["code"]}"\nreason = "<meant>"\n'
    Path("flowgraph.toml").write_text(f'{entry}id = "{first["id"]}"\n{entry}node = 99')
    asset("a.glb", "Lid", "Door", padding=1)
    assert {each["id"] for each in findings(check, "a.glb")["a.glb"]} == {d["id"] for d in others}
    assert "flowgraph.toml:6: This [[silence]] matches no finding." in check.err
    options = ("a.glb", "--fail-on=warning", "--baseline=b.json")
    assert check(*options, "--write-baseline") == 0
    assert "in the baseline, 1 finding silenced." in check.out.splitlines()[-1]
    check(*options, "--format=junit")
    (suite,) = junitparser.JUnitXml.fromstring(check.out.encode())
    assert (suite.failures, suite.skipped) == (0, 1 + len(others))
    check(*options, "--format=sarif")
    results = Sarif.model_validate_json(check.out).runs[0].results
    reasons = [each.suppressions[0]["justification"] for each in results if each.suppressions]
    assert reasons == ["silenced: <meant>", *["in the baseline"] * len(others)]
    check(*options, "--format=html")
    assert "This warning is silenced: &lt;meant&gt;." in check.out
    assert 'class="fine"' in check.out


def test_low_coverage_fails(check):
    b = named("Door")
    b.node("event/onStart").to(b.node("flow/branch", condition=False).to(true=b.log("never")))
    b.save("a.glb")
    assert check("a.glb", "--min-coverage=66") == 0
    assert check("a.glb", "--min-coverage=67") == 1
    assert "[low-coverage] Of graph 0, 2 of 3 nodes ran" in check.out
    assert check("a.glb", "--min-coverage=101") == 2
    assert check("a.glb", "--min-coverage=5", "--no-exercise") == 2

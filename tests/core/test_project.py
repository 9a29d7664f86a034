"""Rules for the code itself."""

import ast
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections import Counter

import make_docs
import make_example
from blenders import PROJECT
from flowgraph_core.check.codes import CODES
from flowgraph_core.version import VERSION


def nodes_in(folder):
    return [
        node
        for path in (PROJECT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
    ]


def imports(folder):
    names = [
        alias.name
        for node in nodes_in(folder)
        if isinstance(node, ast.Import)
        for alias in node.names
    ]
    names += [node.module or "" for node in nodes_in(folder) if isinstance(node, ast.ImportFrom)]
    return {name.split(".")[0] for name in names}


def test_only_its_adapter_names_another_format():
    adapters = PROJECT / "flowgraph_addon" / "formats"
    files = (PROJECT / "flowgraph_addon").rglob("*.py")
    others = [each for each in files if adapters not in each.parents]
    assert [each for each in others if re.search("(?i)babylon|flowlab", each.read_text())] == []


def test_a_class_name_stands_for_one_thing():
    nodes = [*nodes_in("core"), *nodes_in("flowgraph_addon")]
    names = Counter(each.name for each in nodes if isinstance(each, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_under_a_tenth_of_the_addons_parameters_are_any():
    parameters = (each for each in nodes_in("flowgraph_addon") if isinstance(each, ast.arg))
    types = [ast.unparse(each.annotation) for each in parameters if each.annotation]
    assert sum(bool(re.search(r"\bAny\b", each)) for each in types) < len(types) / 10


def test_the_product_runs_no_generated_code_and_starts_no_threads():
    for folder in ("core", "flowgraph_addon"):
        assert not {n.id for n in nodes_in(folder) if isinstance(n, ast.Name)} & {
            "exec",
            "eval",
            "compile",
        }
        assert not imports(folder) & {"threading", "socket", "flowgraph_core"}


def test_the_wheel_and_the_extension_are_of_one_version():
    project, manifest = (
        tomllib.loads((PROJECT / name).read_text())
        for name in ("pyproject.toml", "blender_manifest.toml")
    )
    assert project["project"]["version"] == manifest["version"] == VERSION


def test_the_example_is_what_its_script_makes(tmp_path):
    assert (
        make_example.build().save(tmp_path / "a.glb").read_bytes()
        == make_example.EXAMPLE.read_bytes()
    )


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (PROJECT / page).read_text("utf-8"), re.DOTALL)


def test_the_examples_in_the_manual_run(tmp_path):
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    (tmp_path / "s.json").write_text(blocks("docs/scenarios.md", "json")[0])
    names = ("python", "extending", "porting-blocks")
    examples = [code for name in names for code in blocks(f"docs/{name}.md", "python")]
    commands = [["-c", code] for code in examples]
    pages = ["README.md", *PROJECT.glob("docs/*.md")]
    lines = [line for page in pages for block in blocks(page, "sh") for line in block.splitlines()]
    lines.append("flowgraph run examples/all_lit.glb --scenario s.json")
    ours = (shlex.split(line, comments=True) for line in lines if line.startswith("flowgraph "))
    commands += [["-m", "flowgraph_core", *words[1:]] for words in ours]
    assert len(commands) > 5
    for command in commands:
        subprocess.run([sys.executable, *command], cwd=tmp_path, check=True)


def test_the_generated_pages_are_up_to_date():
    for name, make in make_docs.PAGES.items():
        assert (PROJECT / "docs" / name).read_text("utf-8") == make(), name


def test_every_code_in_the_source_is_in_the_catalogue_and_no_other():
    makers = {"Diagnostic", "NodeError", "PhysicsError", "error", "warn", "exceeded"}
    makers |= {"report", "_fail"}
    nodes = nodes_in("core") + nodes_in("flowgraph_addon")
    calls = [node for node in nodes if isinstance(node, ast.Call) and node.args]
    named = (c for c in calls if getattr(c.func, "attr", getattr(c.func, "id", "")) in makers)
    made = {call.args[0].value for call in named if isinstance(call.args[0], ast.Constant)}
    made = {code for code in made if " " not in code}  # The rest are errors of usage.
    assert made <= CODES.keys()
    assert {code.split("-")[0] for code in CODES.keys() - made} == {"repair", "pointer"}


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        titles = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in titles}

    pages, broken = [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")], []
    for page in pages:
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []

"""The manual's examples are run, and its other commands are checked against the real options."""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from pkgutil import resolve_name

import click
import openpyxl
import pytest

import zhadv
from zhadv.cli.main import cli

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README*.md"), *sorted((ROOT / "docs").glob("*.md"))]
WALK = ROOT / "docs" / "walkthrough.md"
# These need no files but the example's and a model. The plugin tutorial has its own test.
RUN = ("recipes", "defence", "python-api", "training", "restore", "victims", "sources")


def blocks(page, language):
    found = re.findall(r"^( *)```(\w*)\n(.*?)^\1```", page.read_text("utf-8"), re.S | re.M)
    return [body for _, name, body in found if re.fullmatch(language, name)]


def lines(block):
    for line in re.split(r"\n|&&", block.replace("\\\n", " ")):
        if line.strip().startswith(("zhadv ", "python ", "pip ")):
            yield shlex.split(line, comments=True)


def commands(block):
    return (words for program, *words in lines(block) if program == "zhadv")


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def reject_the_first_text(sheet):
    book = openpyxl.load_workbook(sheet)
    header, first, *_ = book.active.rows
    first[[cell.value for cell in header].index("meaning_changed")].value = "x"
    book.save(sheet)


def follow(page, run):
    """Do as a reader of `page` does. Returns what its last Python example prints."""
    for block in blocks(page, "sh|python|toml"):
        if named := re.match(r"# (\w+\.\w+)\n", block):
            Path(named[1]).write_text(block, encoding="utf-8")
        elif block.startswith("import "):
            printed = python("-c", f"import sys; sys.path.append('installed')\n{block}")
        for program, *words in lines(block):
            if "--read" in words:
                reject_the_first_text(words[words.index("--read") + 1])
            if program == "zhadv":
                run(*words)
            elif program == "pip":
                python("-m", "pip", *words, "--no-deps", "--no-build-isolation", "-t", "installed")
            else:
                python(*words)
    return printed


def test_the_walk_through_ends_with_a_sturdier_model(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])  # loading the pickle adds its folder
    assert follow(WALK, run).split() == ["True", "False"]
    plain, hardened = (
        json.loads(Path(name, "summary.json").read_bytes())["victims"][0]
        for name in ("released", "candidate")
    )
    assert hardened["accuracy"]["attacked"]["value"] > plain["accuracy"]["attacked"]["value"]
    assert plain["review"]["rejected"] == 1 and zhadv.read_bans("bans.csv")
    assert hardened["verdict"] == "pass" and hardened["baseline"]["replay"]["texts"]


def test_the_chinese_walk_through_has_the_same_commands():
    assert blocks(WALK.with_suffix(".zh.md"), r"\w*") == blocks(WALK, r"\w*") != []


@pytest.fixture(scope="module")
def project(run, tmp_path_factory):
    """A folder with the files that the manual's examples name."""
    folder = tmp_path_factory.mktemp("project")
    with chdir(folder):
        run("example")
        run("train", "train.csv", "--model", "linear", "--out", "model")
        run("harden", "train.csv", "--model", "linear", "--check-rows", 0, "--out", "hardened")
        run(
            *shlex.split("attack test.csv --no-train --recipe query --victim model --out run.jsonl")
        )
        shutil.copy("train.csv", "clean.csv")
    return folder


@pytest.mark.parametrize("name", RUN)
def test_examples_run(name, project, run, monkeypatch):
    monkeypatch.chdir(project)
    page = ROOT / "docs" / f"{name}.md"
    shell = blocks(page, "sh") if name in ("recipes", "defence") else []
    assert shell or blocks(page, "python")
    for arguments in (found for block in shell for found in commands(block)):
        # The check takes a minute, and has its own tests.
        run(*arguments, *["--check-rows", 0] * (arguments[0] == "harden"))
    for block in blocks(page, "python"):
        exec(block, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_links_exist(page):
    for name, *words in (found for block in blocks(page, "|sh|bash") for found in commands(block)):
        command = cli.get_command(click.Context(cli), name)
        known = {flag for option in command.params for flag in option.opts + option.secondary_opts}
        assert {word for word in words if word.startswith("--")} <= known
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_command_reference_is_current():
    generator = runpy.run_path(str(ROOT / "docs" / "generate_commands.py"))
    assert generator["PAGE"].read_text("utf-8") == generator["render"]()


def test_every_export_loads_and_every_function_is_documented():
    page = (ROOT / "docs" / "python-api.md").read_text("utf-8")
    page += (ROOT / "docs" / "plugins.md").read_text("utf-8")
    named = set(re.findall(r"`(\w+)`", page))
    assert [name for name in zhadv.__all__ if getattr(zhadv, name) and name not in named] == []


def test_the_import_paths_that_a_release_documented_still_work():
    for path in (
        *("plugins.hooks:Register", "plugins.hooks:hookimpl", "plugins.context:Context"),
        *("builders.build:Build", "builders.build:Source", "core.text:Document"),
        *("core.components:Case", "core.edits:Edit", "core.edits:Proposal", "core.victim:Victim"),
        *("core.errors:ZhadvError", "core.victim_spec:VictimSpec", "core.settings:Recipe"),
        *("engine.task:QuerySearch", "plugins.strategies.tables:TableStrategy"),
    ):
        assert resolve_name(f"zhadv.{path}") is getattr(zhadv, path.partition(":")[2])

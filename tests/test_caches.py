"""Caches and the dictionary follow the code that makes them."""

import os
import re
import shutil
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from zhadv.core.errors import ZhadvError
from zhadv.core.settings import AttackSettings
from zhadv.core.version import PACKAGE, code_hash, library_versions
from zhadv.dictionaries.dictionary import sqlite_uri
from zhadv.execution import cluster
from zhadv.plugins import caches, dictionary as dictionaries
from zhadv.plugins.context import Context
from zhadv.plugins.registry import Component


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("ZHADV_HOME", str(tmp_path / "home"))


def learn():
    return Context(AttackSettings()).learn("thing", None, lambda folder: None)


def test_the_hash_follows_content_but_not_place_line_ends_or_bytecode(tmp_path):
    copy = shutil.copytree(PACKAGE / "builders", tmp_path / "builders")
    (copy / "__pycache__").mkdir(exist_ok=True)
    (copy / "__pycache__" / "new.pyc").touch()
    table = copy / "tables" / "dialect.txt"
    table.write_text(table.read_text("utf-8"), "utf-8", newline="\r\n")
    assert code_hash([copy]) == code_hash([PACKAGE / "builders"])
    table.write_text("这 介", "utf-8")
    assert code_hash([copy]) != code_hash([PACKAGE / "builders"])


@pytest.mark.parametrize("changed", ["code_version", "library_versions", "plugin_versions"])
def test_other_code_learns_again(monkeypatch, changed):
    first = learn()
    assert learn() == first
    monkeypatch.setattr(caches, changed, lambda *arguments: "other")
    assert learn() != first


def test_only_our_own_unused_caches_of_other_code_are_removed():
    current = learn().parent
    names = (f"code-{'0' * 20}", f"prototypes-{'1' * 20}", "notes", f"code-{'2' * 20}")
    outdated, released, users, recent = folders = [current.with_name(name) for name in names]
    for folder in folders:
        folder.mkdir()
    for folder in (current, outdated, released, users):
        os.utime(folder, (0, 0))
    learn()
    assert set(current.parent.iterdir()) == {current, users, recent}


def test_a_plugin_that_changes_without_a_new_version_is_noticed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    builder = Component("builder", "mine", "mine 1.0", "", "my_builders:build")
    (tmp_path / "my_builders.py").write_text("build = print")
    before = caches.plugin_versions([builder])
    (tmp_path / "my_builders.py").write_text("build = repr")
    assert caches.plugin_versions([builder]) != before


def test_the_dictionary_is_keyed_by_all_that_its_builders_use():
    assert all((PACKAGE / part).exists() for part in dictionaries.BUILDING_CODE)
    assert all(library_versions(dictionaries.SOURCE_LIBRARIES).values())
    code = "".join(path.read_text("utf-8") for path in (PACKAGE / "builders").glob("*.py"))
    assert set(re.findall(r'\bversion\("(.+?)"\)', code)) <= set(dictionaries.SOURCE_LIBRARIES)
    used = {name.replace(".", "/") + ".py" for name in re.findall(r"from zhadv\.([\w.]+)", code)}
    # These read the user's entries, write files or report, and decide no content.
    plumbing = r"builders|data/|core/(errors|files|progress|source|version)|dictionaries/dictionary"
    assert {name for name in used if not re.match(plumbing, name)} <= {*dictionaries.BUILDING_CODE}


def test_a_dask_worker_with_other_code_is_refused(monkeypatch):
    shipment = object.__new__(cluster.JobFiles)
    shipment._version = cluster._version()
    monkeypatch.setattr(cluster, "code_version", lambda: "other")
    with pytest.raises(ZhadvError, match=r"A Dask worker has zhadv .*\(code other\)"):
        shipment.setup(None)


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\a b\d.db"), "file:////server/share/a%20b/d.db"),
        (PureWindowsPath(r"C:\data\d.db"), "file:///C:/data/d.db"),
        (PurePosixPath("/data/#1?%/d.db"), "file:///data/%231%3F%25/d.db"),
    ],
)
def test_sqlite_is_never_given_a_host(path, uri):
    assert sqlite_uri(path) == uri

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pluggy
import pytest

from zhadv.core.errors import ZhadvError
from zhadv.plugins.hooks import hookimpl
from zhadv.plugins.registry import Registry, registry

SCORER = """
from zhadv.plugins.hooks import hookimpl

@hookimpl
def {hook}(register):
    register({name!r}, "not_installed:Scorer", "A summary")
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay a one-module package out as pip does, where the registry will find it."""
    names = []

    def install(name, source):
        names.append(name)
        (tmp_path / f"{name}.py").write_text(source, encoding="utf-8")
        info = tmp_path / f"{name}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[zhadv]\nplugin = {name}\n")
        monkeypatch.syspath_prepend(tmp_path)
        registry.cache_clear()

    yield install
    registry.cache_clear()
    for name in names:
        sys.modules.pop(name, None)


def test_every_built_in_is_listed_with_a_summary(run):
    listed = json.loads(run("plugins", "--json").stdout)
    built_in = [c for c in listed["components"] if c["provider"] == "zhadv"]
    assert {"strategy", "scorer", "victim", "recipe", "builder"} <= {c["kind"] for c in built_in}
    assert all(c["summary"] for c in built_in)
    assert listed["failures"] == listed["clashes"] == []
    lines = [line.split()[:3] for line in run("plugins").stdout.splitlines()]
    assert ["strategy", "pinyin", "zhadv"] in lines


def test_listing_imports_nothing_heavy():
    script = (
        "import sys; from zhadv.cli.main import cli; cli(['plugins'], standalone_mode=False);"
        "sys.exit(' '.join({'torch', 'numpy', 'rich', 'httpx', 'rjieba'} & set(sys.modules)) or 0)"
    )
    environment = os.environ | {"PYTHONUTF8": "1"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "ModuleNotFoundError"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        (SCORER.format(hook="zhadv_scorer", name="mine"), "zhadv_scorer"),
    ],
)
def test_a_broken_plugin_is_shown_and_stops_only_what_asks_for_it(run, install, source, cause):
    install("broken", source)
    [failure] = json.loads(run("plugins", "--json").stdout)["failures"]
    assert failure["provider"] == "broken 1.0"
    assert cause in failure["error"]
    assert "broken 1.0 failed to load" in run("plugins").stdout
    assert registry().find("scorer", "random").provider == "zhadv"
    with pytest.raises(ZhadvError, match=f"no scorer named 'mine'.*broken 1.0.*{cause}"):
        registry().find("scorer", "mine")


def test_a_clash_names_both_providers(run, install):
    install("rival", SCORER.format(hook="zhadv_scorers", name="random"))
    assert json.loads(run("plugins", "--json").stdout)["clashes"] == [
        {"kind": "scorer", "name": "random", "providers": ["zhadv", "rival 1.0"]}
    ]
    assert "zhadv and rival 1.0 both provide" in run("plugins").stdout
    with pytest.raises(ZhadvError, match=r"zhadv and rival 1\.0"):
        registry().load("scorer", "random")


def test_entry_points_of_the_same_name_both_load(install):
    for name in ("one", "two"):
        install(name, SCORER.format(hook="zhadv_scorers", name=name))
    assert {"one", "two"} <= set(registry().names("scorer"))


def test_a_factory_is_imported_only_when_it_is_used(install):
    install("lazy", SCORER.format(hook="zhadv_scorers", name="mine"))
    assert registry().failures == []
    with pytest.raises(ZhadvError, match=r"'mine' from lazy 1\.0 failed to load.*not_installed"):
        registry().load("scorer", "mine")


def test_a_plugin_that_raises_adds_nothing():
    class Plugin:
        @hookimpl
        def zhadv_strategies(self, register):
            register("mine", SimpleNamespace)

        @hookimpl
        def zhadv_scorers(self, register):
            raise RuntimeError

    found = Registry()
    with pytest.raises(RuntimeError):
        found.add("plugin", Plugin())
    assert found.components == []


def test_a_misspelt_hook_argument_is_refused():
    class Plugin:
        @hookimpl
        def zhadv_scorers(self, registry): ...

    with pytest.raises(pluggy.PluginValidationError, match="registry"):
        Registry().add("plugin", Plugin())

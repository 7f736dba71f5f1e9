import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pluggy
import pytest

import zhadv
from zhadv.core.errors import ZhadvError
from zhadv.data.example import EXAMPLE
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


ROWS = [("转账给我之后再转账", "scam"), ("请你马上转账", "scam"), ("今天去散步", "normal")]
CUE = ["--victim", "cue:转账", "--option", "cue.label=scam"]


@pytest.fixture
def whole(install, tmp_path, monkeypatch):
    install("whole", Path(__file__).with_name("whole_plugin.py").read_text("utf-8"))
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text("text,label\n" + "\n".join(map(",".join, ROWS)), "utf-8")


def test_an_audit_uses_a_plugins_recipe_search_constraint_and_defence(run, whole):
    def audited(*more):
        fixed = ["data.csv", "--no-train", "--out", "out", "--rates", 0.2, "--json", *CUE]
        return json.loads(run("audit", *fixed, *more).stdout)

    def recall(*more):
        return audited(*more)["victims"][0]["classes"]["scam"]["attacked"]["value"]

    mine = ["--recipes", "mine", "--strategies", "pinyin"]
    assert recall(*mine) == 0.5
    assert recall(*mine, "--option", "spare.length=6") == 1
    Path("mine.toml").write_text("[option.spare]\nlength = 6\n")
    assert recall(*mine, "--config", "mine.toml") == 1
    noise = ["--recipes", "mine", "--strategies", "noise"]
    assert recall(*noise) < recall(*noise, "--defence", "strip", "--option", "strip.symbols=·") == 1

    summary = audited(*mine, "--search", "first-fit", "--option", "cue.api_key=hunter2")
    assert Path("out/victim-1/search-first-fit-0.2.jsonl").exists()
    assert "--option cue.label=scam" in summary["commands"][0]
    assert not any(b"hunter2" in file.read_bytes() for file in Path("out").rglob("*.*"))


def test_harden_uses_a_plugins_recipe_and_stores_its_defence(run, whole):
    quick = ["--model", "linear", "--no-restore", "--no-adversarial", "--check-rows", 20]
    own = ["--recipes", "mine", "--constraints", "spare", "--defence", "strip"]
    own += ["--option", "strip.symbols=@"]
    done = run(
        "harden", EXAMPLE, "--out", "model", *quick, *own, "--option", "spare.length=999", "--json"
    )
    assert "could edit only 0" in json.loads(done.stdout)["after"]["problems"][0]
    plain, hidden = zhadv.predict(["请马上转账", "请@马@上@转@账"], "model")
    assert plain["scores"] == hidden["scores"]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("spare.length=long", "Expected `int`"),
        ("spare.length=-1", "negative"),
        ("spare.lenght=1", "no option named 'lenght'"),
        ("spore.length=1", "no component named 'spore'"),
        ("spare", "NAME.KEY=VALUE"),
    ],
)
def test_a_bad_option_is_named(run, whole, option, message):
    assert message in run("attack", "data.csv", "--option", option, code=2).stderr


def test_the_python_api_takes_live_components_and_options(tmp_path):
    from whole_plugin import FirstFit, SpareTheStart, Strip

    def edited(**options):
        spare = SpareTheStart(None, SpareTheStart.Options(length=2))
        recipe = zhadv.Recipe(FirstFit, "lexicon", "pinyin", (spare,))
        settings = zhadv.AttackSettings(recipe, unit="char", options={"FirstFit": options})
        run = zhadv.attack(ROWS[1:], settings, victim=victim, train=False)
        assert json.loads(json.dumps(run.meta))["settings"]["constraints"] == ["SpareTheStart"]
        return next(run.records())["adversarial"]

    def victim(texts):
        return ["scam" if text == ROWS[1][0] else "normal" for text in texts]

    assert (edited(), edited(backwards=True)) == ("请你ma上转账", "请你马上转zhang")
    (words := tmp_path / "words.txt").write_text("转账", "utf-8")
    defended = zhadv.VictimSpec(f"keywords:{words}", defence=Strip)
    assert zhadv.predict(["转*账"], defended)[0]["prediction"] == "block"


def test_components_that_share_a_name_each_get_their_own_options(run, linear_folder, tmp_path):
    out = tmp_path / "run.jsonl"
    attack = ["--recipe", "padding", "--only-label", "诈骗", "--option", "padding.length=7"]
    victim = ["--victim", linear_folder, "--defence", "padding", "--option", "padding.shift=0"]
    run("attack", EXAMPLE, "--no-train", "--limit", 8, *attack, *victim, "--out", out)
    meta = zhadv.RunFile(out).meta
    assert meta["settings"]["options"] == {"padding": {"length": "7"}}
    assert meta["victim"]["options"] == {"padding.shift": "0"}
    edits = [(r["text"], edit) for r in zhadv.RunFile(out).records() for edit in r["edits"]]
    assert edits and all(len(edit["replacement"]) <= len(text) + 1 for text, edit in edits)

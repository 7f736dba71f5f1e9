"""An exported folder as its user meets it: installed, served, replaced or refused."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

import zhadv
from zhadv import ZhadvError
from zhadv.builders import sources
from zhadv.core.files import content_hash
from zhadv.defence.restoring.usage import LIBRARIES
from zhadv.dictionaries.dictionary import TableSource
from zhadv.exporting import code, credits, package
from zhadv.plugins.dictionary import SOURCE_LIBRARIES
from zhadv.plugins.registry import registry
from zhadv.runtime.classifiers.linear import LinearModel

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "serve"


@pytest.fixture(scope="module")
def folder(run, linear_folder, tmp_path_factory):
    """It lies under a .gitignore that names its data."""
    project = tmp_path_factory.mktemp("project")
    (project / ".gitignore").write_text("data/\n*.safetensors\n")
    arguments = "--name", "sms_filter", "--out", project / "dist", "--version", "2.1", "--json"
    done = json.loads(run("export", linear_folder, *arguments).stdout)
    assert done["largest_difference"] == 0 and done["checked_texts"] > 40
    return project / "dist"


@pytest.fixture(scope="module")
def site(folder):
    site = folder.with_name("site")
    install = "install", "-q", "--no-deps", "--no-index", "--no-build-isolation", "--target", site
    subprocess.run([sys.executable, "-m", "pip", *install, folder], check=True)
    return site


@pytest.fixture
def with_site(site):
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(site), str(ROOT)])}


def test_it_installs_with_its_licences_and_imports_little(site, with_site):
    about = site / "sms_filter-2.1.dist-info"
    assert (about / "licenses/licence-texts/zhadv.txt").read_text() == (
        ROOT / "LICENSE"
    ).read_text()
    assert "CC BY-SA" not in (about / "licenses/NOTICE.md").read_text("utf-8")
    assert (about / "METADATA").read_text("utf-8").count("Requires-Dist") == 3
    script = "import sys, sms_filter; sms_filter.predict(['好']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], env=with_site, text=True)
    assert {"zhadv", "torch", "scipy", "onnxruntime", "rjieba"}.isdisjoint(modules.split())


def test_the_example_audits_it_over_http_as_in_process(with_site, run, linear_folder, tmp_path):
    _, test = zhadv.write_example(tmp_path)
    quick = [test, "--recipes", "query", "--rates", "0.2", "--rows-per-class", "3", "--no-train"]
    quick += ["--query-budget", "30", "--strategies", "pinyin,split", "--json"]
    # Over HTTP, the audit cannot know which rows the model has learnt from.
    with zhadv.open_victim(linear_folder) as victim:
        rows = test.read_text("utf-8-sig").splitlines()
        texts = (row.text for row in zhadv.open_dataset(test).rows())
        unseen = [not victim.was_trained_on(text) for text in texts]
    kept = (row for row, keep in zip(rows, [True, *unseen], strict=True) if keep)
    test.write_text("\n".join(kept), "utf-8")
    command = [sys.executable, EXAMPLE / "audit_served.py", "sms_filter", *quick]
    done = subprocess.check_output([*command, "--out", tmp_path / "served"], env=with_site)
    own = run("audit", *quick, "--victim", linear_folder, "--out", tmp_path / "own").stdout
    served, own = (json.loads(each)["victims"][0]["accuracy"] for each in (done, own))
    assert served == own
    assert served["attacked"]["value"] < served["clean"]["value"]


def test_the_example_server_refuses_bad_requests_and_goes_on(with_site):
    command = [sys.executable, EXAMPLE / "serve.py", "sms_filter", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=with_site) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            with httpx.Client(trust_env=False) as client:
                for body in ([], {"texts": "好"}, {"texts": [1]}, {"texts": ["a" * 100_001]}):
                    assert client.post(address, json=body).status_code == 400
                assert client.post(address, content=b"\xff").status_code == 400
                assert client.post(f"{address}/other").status_code == 404
                assert len(client.post(address, json={"texts": ["好", ""]}).json()) == 2
        finally:
            server.terminate()


def test_bad_texts_are_named(site, monkeypatch):
    monkeypatch.syspath_prepend(site)
    module = import_module("sms_filter")
    assert module.predict([]) == [] and len(module.predict(iter("好坏"))) == 2
    with pytest.raises(TypeError, match="For one text"):
        module.predict("好")
    with pytest.raises(TypeError, match=r"texts\[1\] must be a string, not NoneType"):
        module.predict(["好", None])
    with pytest.raises(module.ZhadvError, match=r"texts\[0\] has 100,001 characters"):
        module.predict(["好" * 100_001])


def test_its_code_is_the_runtime_and_it_holds_nothing_private(folder, linear_folder, example):
    for source in code.runtime_files():
        copy = folder / "sms_filter" / source.relative_to(ROOT / "zhadv")
        text = copy.read_text("utf-8")
        assert text.replace("from sms_filter.", "from zhadv.") == source.read_text("utf-8")
        assert "from zhadv" not in text and "import zhadv" not in text
    runtime = (p for p in (ROOT / "zhadv/runtime").rglob("*") if p.suffix not in ("", ".pyc"))
    assert set(runtime) <= code.runtime_files()
    everything = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    hashes = json.loads((linear_folder / "training-rows.json").read_bytes())["hashes"]
    rows = [text for text, _ in example if len(text) > 12]
    for private in (hashes[:40], str(linear_folder.parent), str(folder), str(ROOT), *rows):
        assert private.encode() not in everything


def test_every_source_is_credited_with_its_licence_text():
    credited = credits.credits_for(has_dictionary_data=True)
    # Pillow only draws the glyphs, and rjieba only cuts words.
    used = {*SOURCE_LIBRARIES, *LIBRARIES} - {"pillow", "rjieba"}
    assert used <= {each.package for each in credited}
    for source in (each for each in vars(sources).values() if isinstance(each, tuple)):
        assert any(each.package in source.name for each in credited), source
    assert all(len(each.licence_text()) > 500 for each in credited)


def test_it_asks_for_the_versions_that_zhadv_does():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {*project["dependencies"], *project["optional-dependencies"]["export"]}
    asked = {f"{name}>={version}" for name, version in package.OLDEST.items()}
    assert asked - declared == {"tokenizers>=0.22"}  # transformers brings it
    assert package.requirement("tokenizers") == "tokenizers>=0.22,<1"  # 1.0 has another interface


def test_odd_labels_stay_text(tmp_path, monkeypatch):
    labels = ['"""\\', "{{ 7 * 7 }}'"]
    rows = [
        (f"{word}{number}", label)
        for number in range(20)
        for word, label in zip("好坏", labels, strict=True)
    ]
    zhadv.train(rows, tmp_path / "model", zhadv.TrainSettings("linear"))
    zhadv.export(tmp_path / "model", "odd_labels", tmp_path / "包 a")
    monkeypatch.syspath_prepend(tmp_path / "包 a")
    assert import_module("odd_labels").labels == tuple(labels)


def test_only_an_earlier_export_is_replaced(linear_folder, tmp_path, monkeypatch):
    out = tmp_path / "dist"
    zhadv.export(linear_folder, "first", out)
    done = zhadv.export(linear_folder, "second", out, check=["自己的文本"])
    assert (out / "second").exists() and not (out / "first").exists()
    assert done.checked_texts == len(zhadv.api.exporting.built_in_texts()) + 1
    before = content_hash(tmp_path)
    with monkeypatch.context() as patch:
        logits = LinearModel.logits
        patch.setattr(LinearModel, "logits", lambda *given: 1.02 * logits(*given))
        with pytest.raises(ZhadvError, match="would not answer as the original does"):
            zhadv.export(linear_folder, "third", out)
    assert content_hash(tmp_path) == before
    (out / "second" / "mine.py").touch()
    with pytest.raises(ZhadvError, match=r"holds second/mine\.py"):
        zhadv.export(linear_folder, "third", out)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *((f"MODEL --name {name}", "not a name") for name in ("a-b", "../a", "class", "包", "_a")),
        *((f"MODEL --name {name}", "is taken") for name in ("json", "NumPy", "zhadv")),
        ("MODEL --name a --version 1'", "not a version"),
        ("MODEL --name a --check none.csv", "none.csv"),
        ("MODEL --name a --out MODEL/dist", "a part of the input"),
        ("MODEL --name a --out notes.txt", "is a file"),
        ("MODEL --name a --out .", "holds notes.txt"),
        ("hf:some/model --name a", "is not a folder"),
        ("empty --name a", "holds none"),
    ],
)
def test_refusals_write_nothing(arguments, message, run, linear_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("mine")
    Path("empty").mkdir()
    before = content_hash(tmp_path)
    words = (word.replace("MODEL", str(linear_folder)) for word in arguments.split())
    assert message in run("export", "--out", "new/dist", *words, code=2).stderr
    assert content_hash(tmp_path) == before


def test_what_cannot_be_carried_is_refused(tmp_path):
    class Shouting(zhadv.Restorer):
        pass

    zhadv.open_restorer().save(tmp_path / "restorer")
    rereading = zhadv.Restorer.load(tmp_path / "restorer")
    rereading._reread = print
    for given, message in [
        (Shouting.load(tmp_path / "restorer"), "code from outside"),
        (rereading, "masked language model"),
        (len, "cannot carry a builtin"),
    ]:
        with pytest.raises(ZhadvError, match=message):
            zhadv.export(given, "a", tmp_path / "dist")
    assert not (tmp_path / "dist").exists()


def test_a_plugins_tables_are_credited_and_its_defence_is_refused(
    linear_folder, tmp_path, monkeypatch
):
    class Plugin:
        @zhadv.hookimpl
        def zhadv_defences(self, register):
            register("mine", lambda context: SimpleNamespace(restore=print))

        @zhadv.hookimpl
        def zhadv_builders(self, register):
            register("slang", print)

    table = SimpleNamespace(sources=[TableSource("slang", "2.0", "CC0"), sources.JIEBA])
    monkeypatch.setattr(credits, "open_dictionary", lambda: SimpleNamespace(tables={"": table}))
    model = shutil.copytree(linear_folder, tmp_path / "model")
    (model / "defence.json").write_text('{"name": "mine", "options": {}}')
    monkeypatch.setattr(registry(), "components", list(registry().components))
    registry().add("mine 1.0", Plugin())
    added = [each for each in credits.credits_for(True) if not each.package]
    assert added == [credits.Credit("slang 2.0", "CC0")]
    with pytest.raises(ZhadvError, match="cannot carry the defence 'mine'"):
        zhadv.export(model, "a", tmp_path / "dist")

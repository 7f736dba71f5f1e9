"""Rebuilding, third-party builders and the user's entries, on a tiny dictionary."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import openpyxl
import pytest
from hypothesis import given, strategies as st

from zhadv.api.disguises import look_up
from zhadv.builders.build import Build, Source
from zhadv.builders.user_entries import read_entries
from zhadv.core.edits import apply_edits
from zhadv.core.errors import ZhadvError
from zhadv.core.settings import AttackSettings
from zhadv.core.text import Document
from zhadv.dictionaries.dictionary import WordInfo
from zhadv.plugins import dictionary as dictionaries, strategies
from zhadv.plugins.context import Context
from zhadv.plugins.dictionary import open_dictionary
from zhadv.plugins.registry import BUILT_IN, Component, Registry

SOURCE = Source("test", "1", "MIT")
HEADER = "action,table,original,candidate,closeness\n"


class Tiny(Registry):
    def __init__(self):
        super().__init__()
        self.builds = 0
        self.add(BUILT_IN, strategies)
        self.add_builder("tiny", self.build, BUILT_IN)

    def add_builder(self, name, builder, provider="other 1.0"):
        self.components.append(Component("builder", name, provider, "", builder))

    def build(self, build):
        self.builds += 1
        build.write("homophone", [("行", "航", 0.8), ("行", "杭", 0.7)], SOURCE)
        build.write("antonym", [("买", "卖", 0)], SOURCE)
        for table in ("split", "traditional", "radical", "shape", "dialect", "martian", "synonym"):
            build.write(table, [], SOURCE)
        build.write_words("separable", [], SOURCE)
        build.write("tones", [], SOURCE)


@pytest.fixture(scope="module")
def shared_inputs():
    build = Build()
    build.cedict, build.lexicon = [], {"银行": WordInfo(100, "n")}
    return {name: getattr(build, name) for name in ("cedict", "lexicon", "characters")}


@pytest.fixture(autouse=True)
def tiny(tmp_path, monkeypatch, shared_inputs):
    registry = Tiny()
    monkeypatch.setenv("ZHADV_HOME", str(tmp_path / "家 #1%20"))
    monkeypatch.setattr(dictionaries, "registry", lambda: registry)
    for name, value in shared_inputs.items():
        monkeypatch.setattr(Build, name, value)
    return registry


@pytest.fixture
def give(run, tmp_path):
    def build(rows, code=0):
        path = tmp_path / "entries.csv"
        path.write_text(HEADER + rows, encoding="utf-8")
        return run("build-dicts", "--entries", path, code=code)

    return build


def listed(text):
    return [found.candidate for found in look_up([text])[text]]


def opened():
    with closing(open_dictionary()) as dictionary:
        return dictionary.path, dictionary.fingerprint


def test_commands_that_start_together_build_once(tiny):
    with ThreadPoolExecutor(3) as pool:
        found = {future.result() for future in [pool.submit(opened) for _ in range(3)]}
    assert found == {opened()}
    assert tiny.builds == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data.replace("杭".encode(), "坑".encode()),
    ],
)
def test_a_damaged_dictionary_is_rebuilt(tiny, damage):
    path, fingerprint = opened()
    path.write_bytes(damage(path.read_bytes()))
    killed = path.with_name("dictionary.db.1234.partial")  # as a killed build leaves it
    killed.mkdir()
    (killed / "dictionary.db").touch()
    assert opened() == (path, fingerprint)
    assert tiny.builds == 2
    assert not list(path.parent.glob("*.partial"))


def test_a_new_version_or_builder_rebuilds(tiny, monkeypatch):
    _, before = opened()
    monkeypatch.setattr(dictionaries, "VERSION", "99")
    assert opened()[1] == before
    tiny.add_builder("more", lambda build: build.write("homophone", [("行", "夯", 0.9)], SOURCE))
    assert opened()[1] != before
    assert tiny.builds == 3
    assert [c.text for c in open_dictionary().candidates("homophone", "行")] == [*"夯航杭"]


def half_done(build):
    build.write("theirs", [("好", "👍", 0.9)], SOURCE)
    raise RuntimeError("no data")


@pytest.mark.parametrize(
    "builder",
    [
        half_done,
        "no_such_module:build",
        lambda build: build.write("theirs", [("好", "👍", 7)], SOURCE),
        lambda build: build.write("theirs", [("好", "\ud83d", 0.5)], SOURCE),
        lambda build: build.write("theirs", [("好", "👍", 0.5)]),
        lambda build: build.write("lexicon", [], SOURCE),
    ],
)
def test_a_broken_builder_loses_only_its_own_tables(tiny, run, builder):
    tiny.add_builder("broken", builder)
    assert "broken (other 1.0)" in run("build-dicts").stderr
    assert "航" in listed("行")
    with pytest.raises(ZhadvError, match="broken"):
        open_dictionary().candidates("theirs", "好")
    assert tiny.builds == 1


def test_entries_survive_rebuilds_until_forgotten(give, run, tmp_path):
    give("add,homophone,微信,薇芯,\nadd,shape,行,珩,0.99\nadd,antonym,甲,乙,\nban,,行,航,\n")
    (tmp_path / "entries.csv").unlink()
    opened()[0].unlink()
    assert "薇芯" in listed("微信")
    assert listed("行")[0] == "珩"
    assert "航" not in listed("行")
    with closing(open_dictionary()) as dictionary:
        assert dictionary.antonyms["乙"] == {"甲"}
    summary = json.loads(run("build-dicts", "--json").stdout)
    assert summary["banned"] == 1
    assert summary["tables"]["split"]["sources"] == [SOURCE._asdict()]
    run("build-dicts", "--forget-entries")
    assert "航" in listed("行")


@pytest.mark.parametrize("unit", ["char", "word"])
def test_bans_hold_for_rules_and_for_whole_words(give, tiny, unit):
    def variants():
        context, document = Context(AttackSettings()), Document("银行", unit)
        with closing(context.dictionary):
            return {
                apply_edits("银行", proposal.edits)
                for name in ("pinyin", "noise", "swap", "homophone")
                for found in tiny.load("strategy", name)(context).propose(
                    document, [], range(len(document.units))
                )
                for proposal in found
            }

    before = variants()
    give("ban,,银,yin\nban,,银行,行银\nban,,银行,银$行\nban,,银行,银杭\nban,,买,卖\n")
    assert before - variants() == {"yin行", "行银", "银$行", "银杭"}
    assert "卖" in open_dictionary().antonyms["买"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("drop,split,你,妳", "add or ban"),
        ("add,,你,妳", "name the table"),
        ("add,spilt,你,妳", "Choose from"),
        ("add,split,你,你", "differs"),
        ("add,split,你,妳,nan", "from 0 to 1"),
        ("add,split,你,妳,0,8", "more cells"),
        ("ban,,a," + "b" * 51, "limit"),
    ],
)
def test_a_bad_entry_names_its_line_and_changes_nothing(give, row, cause):
    give("ban,,行,航\n")
    before = opened()
    message = give(f"ban,,行,杭\n{row}\n", code=2).stderr
    assert "entries.csv, line 3" in message
    assert cause in message
    assert opened() == before


def test_entries_for_an_uninstalled_table_do_not_stop_commands(give, tiny):
    tiny.add_builder("theirs", lambda build: build.write("theirs", [], SOURCE))
    give("add,theirs,好,👍\n")
    tiny.components.pop()
    assert "航" in listed("行")


def test_entries_come_from_a_workbook_too(tmp_path):
    book = openpyxl.Workbook()
    for row in (["My list"], ["Action", "Original", "Candidate"], ["ban", 1, "l"]):
        book.active.append(row)
    book.save(tmp_path / "entries.xlsx")
    assert [e[:4] for e in read_entries(tmp_path / "entries.xlsx")] == [("ban", "", "1", "l")]


@given(
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "gb18030", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_entries_read_the_same_however_saved(tmp_path_factory, delimiter, encoding, newline):
    text = (HEADER + "add,synonym,好吃,美味,0.7\n").replace(",", delimiter).replace("\n", newline)
    path = tmp_path_factory.mktemp("entries") / "entries.csv"
    path.write_bytes(text.encode(encoding))
    assert [entry[:5] for entry in read_entries(path)] == [("add", "synonym", "好吃", "美味", 0.7)]

import json

import pytest
from hypothesis import given, strategies as st
from openpyxl import load_workbook

from zhadv.core.errors import ZhadvError
from zhadv.data.dataset import open_dataset
from zhadv.data.output import write_records
from zhadv.data.variants import write_variants

SUFFIXES = [".csv", ".tsv", ".xlsx", ".json", ".jsonl"]
AWKWARD = [*"=+-@'\",;\t\r\n 好😡1\x00\x1b\u2028\ufeff", "_x0041_", "#N/A"]
TEXTS = st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join)


def write_texts(dataset, path, texts):
    write_variants(dataset, path, zip((r for _, r in dataset.records()), texts, strict=False))


def pairs(source):
    return [(text, label) for _, text, label in open_dataset(source, labelled=False).rows()]


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(rows=st.lists(st.tuples(TEXTS, st.sampled_from(["-1", "好", "=a"])), min_size=1))
def test_what_is_written_reads_back_exactly(tmp_path_factory, suffix, rows):
    path = tmp_path_factory.getbasetemp() / f"round-trip{suffix}"
    write_records(path, ({"text": text, "label": label} for text, label in rows))
    assert pairs(path) == rows


def test_a_formula_stays_text(tmp_path):
    records = [{"text": text, "label": -1} for text in ("=1+1", "@好", "-好")]
    write_records(tmp_path / "a.csv", records)
    expected = "\ufefftext,label\r\n'=1+1,-1\r\n'@好,-1\r\n'-好,-1\r\n"
    assert (tmp_path / "a.csv").read_bytes().decode() == expected
    write_records(tmp_path / "a.xlsx", records)
    cell = load_workbook(tmp_path / "a.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_no_path_is_json_lines_on_standard_output(capsys):
    write_records(None, [{"text": "好"}, {"text": "差"}])
    assert capsys.readouterr().out == '{"text": "好"}\n{"text": "差"}\n'


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failed_write_leaves_the_old_file(tmp_path, suffix):
    def records():
        yield {"text": "好"}
        raise KeyboardInterrupt

    path = tmp_path / f"a{suffix}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_records(path, records())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_what_a_workbook_cannot_hold_is_refused(tmp_path):
    with pytest.raises(ZhadvError, match=r"row 2: .*32,767"):
        write_records(tmp_path / "a.xlsx", [{"text": "长" * 40_000}])
    with pytest.raises(ZhadvError, match=r"\.xlsx"):
        write_records(tmp_path / "a.xls", [{"text": "好"}])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("suffix", "content", "expected"),
    [
        (
            ".csv",
            "标题\nid;text;label\n7;好;1\n8;差;0\n",
            '\ufeffid;text;label\r\n7;甲;1\r\n7;"""乙";1\r\n',
        ),
        (".txt", "好\t1\n差\t0\n", '甲\t1\n"乙\t1\n'),
        (".txt", "好\n差\n", '甲\n"乙\n'),
        (
            ".jsonl",
            '{"text": "好", "x": [1]}\n{"text": "差"}\n',
            '{"text": "甲", "x": [1]}\n{"text": "\\"乙", "x": [1]}\n',
        ),
    ],
)
def test_variants_keep_the_format_and_the_other_columns(tmp_path, suffix, content, expected):
    source, out = tmp_path / f"in{suffix}", tmp_path / f"out{suffix}"
    source.write_text(content, encoding="utf-8")
    dataset = open_dataset(source, labelled=False)
    write_texts(dataset, out, [["甲", '"乙'], []])
    assert out.read_bytes().decode() == expected
    with pytest.raises(ZhadvError, match="also an input"):
        write_texts(dataset, source, [["甲"], []])


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".txt"])
@pytest.mark.parametrize("source_suffix", [*SUFFIXES, None])
def test_variants_convert_between_formats(tmp_path, source_suffix, suffix):
    source = [("好", "a"), ("差", "b")]
    if source_suffix:
        records = [{"text": text, "label": label} for text, label in source]
        write_records(source := tmp_path / f"in{source_suffix}", records)
    write_texts(open_dataset(source), tmp_path / f"out{suffix}", [["甲", "=乙"], ["丙"]])
    assert pairs(tmp_path / f"out{suffix}") == [("甲", "a"), ("=乙", "a"), ("丙", "b")]


def test_variants_of_bare_texts(tmp_path, capsys):
    dataset = open_dataset(["好"], labelled=False)
    write_texts(dataset, None, [["甲"]])
    assert json.loads(capsys.readouterr().out) == {"text": "甲"}
    with pytest.raises(ZhadvError, match=r"line 1: .*line break"):
        write_texts(dataset, tmp_path / "a.txt", [["两\n行"]])

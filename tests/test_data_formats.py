import gzip

import click
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from openpyxl import Workbook, load_workbook

from zhadv.api.prediction import predict
from zhadv.cli.data_options import columns_with_train
from zhadv.core.errors import ZhadvError
from zhadv.core.source import DataFile
from zhadv.core.victim_spec import VictimSpec
from zhadv.data.dataset import open_dataset
from zhadv.data.output import write_records
from zhadv.data.variants import write_variants
from zhadv.plugins.victims.keywords import BlockList

TEXTS = [
    "這家餐廳的菜非常好吃",
    "服務態度太差了",
    "送餐很快，味道不錯",
    "等了很久",
    "分量足",
    "涼的",
]
ROWS = list(zip(TEXTS, ["好評", "差評"] * 3, strict=True))


def lines(form, rows=ROWS):
    return "".join(form.format(t=t, y=y, n=n) + "\n" for n, (t, y) in enumerate(rows))


CSV = "text,label\n" + lines("{t},{y}")


def pairs(source):
    return [(text, label) for _, text, label in open_dataset(source, labelled=False).rows()]


@pytest.fixture
def save(tmp_path):
    def save(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return DataFile(tmp_path / name, **options)

    return save


SAME_ROWS = {
    "big5.csv": (CSV.encode("big5"), {}),
    "gbk.csv": (CSV.encode("gbk"), {}),
    "utf-32.csv": (CSV.encode("utf-32"), {}),
    "no-mark.csv": (CSV.encode("utf-16-le"), {"encoding": "utf-16-le"}),
    "packed.csv.gz": (gzip.compress(CSV.encode("big5")), {}),
    "label-first.tsv": (lines("{y}\t{t}"), {}),
    "invisible.tsv": (lines("{t}\t\u200b{y}"), {}),
    "header-again.csv": (CSV.replace("\n等", "\n\ufefftext,label\nText,Label\n等"), {}),
    "fasttext.train": (lines("__label__{y} {t}"), {}),
    "fasttext-comma.txt": (lines("__label__{y} , {t}"), {}),
    "fasttext-last.txt": (lines("{t} __label__{y}"), {}),
    "headed.txt": ("text_!_label\n" + lines("{t}_!_{y}"), {}),
    "toutiao.txt": (
        lines("{n}_!_{y}_!_{t}"),
        {"delimiter": "_!_", "text_column": "3", "label_column": "2"},
    ),
    "spaces.txt": (lines("{y} {t}"), {"delimiter": " "}),
    "author.csv": ("title,author,label\n" + lines("{t},張三{n},{y}"), {}),
}


@pytest.mark.parametrize("name", SAME_ROWS)
def test_every_form_gives_the_same_rows(save, name):
    content, options = SAME_ROWS[name]
    assert pairs(save(name, content, **options)) == ROWS


REFUSED = {
    "cut.csv": (
        "text,label\n好吃,a\n难吃,b\n很".encode() + b"\xe5,a\n",
        "line 4 is not valid utf-8",
    ),
    "mixed.csv": (CSV.encode("gbk") * 9 + "味道不错,a\n".encode(), "line 2 is not valid utf-8"),
    "no-mark.csv": (CSV.encode("utf-16-le"), "--encoding"),
    "cut.csv.gz": (gzip.compress(CSV.encode())[:-12], "damaged gzip"),
    "fake.parquet": (CSV, "not a Parquet file"),
    "toutiao.txt": (lines("{n}_!_{y}_!_{t}"), '--delimiter "_!_"'),
    "pipes.csv": (lines("{t}|{y}"), r'--delimiter "\|"'),
    "spaces.txt": (lines("{y} {t}"), '--delimiter " "'),
    "swapped.csv": (CSV + "label,text\n", "line 8: the header comes again"),
    "two-texts.csv": (
        "question,reply,label\n" + lines("你好嗎{n},{t},{y}"),
        "'question' and 'reply'",
    ),
    "guessed.csv": ('content,toxic,target\n好,0,"[0, 0]"\n', "guessed to be 'target'"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_damaged_or_ambiguous_is_refused(save, name):
    content, message = REFUSED[name]
    with pytest.raises(ZhadvError, match=f"{name}.*{message}"):
        pairs(save(name, content))


@pytest.mark.parametrize("form", ["{t}!!!好", "看 https://a.cn/{n}", "{n}:30 {t}", "您好,{t}"])
def test_plain_lines_stay_whole(save, form):
    assert [text for text, _ in pairs(save("a.txt", lines(form)))] == lines(form).splitlines()


def test_options_settle_what_is_ambiguous(save):
    assert pairs(save("a.txt", "甲|乙\n丙|丁\n", delimiter=""))[0] == ("甲|乙", None)
    assert pairs(save("a.txt", "café".encode("cp1252"), encoding="cp1252")) == [("café", None)]
    with pytest.raises(ZhadvError, match="no text encoding named 'hex'"):
        pairs(save("a.csv", CSV, encoding="hex"))


def test_a_named_delimiter_keeps_csv_quoting(save):
    with pytest.raises(ZhadvError, match="line 8: there are 3 cells"):
        pairs(save("a.csv", "text,label\n" + lines('"{t}",{y}') + "好,很好,好評\n", delimiter=","))


def test_a_block_list_is_decoded_like_data(save):
    path = save("words.txt", "\n".join(TEXTS).encode("big5")).path
    assert BlockList(str(path), VictimSpec("keywords:x")).predict(["等了很久啊"]) == ["block"]


def test_labels_that_differ_in_case_are_one_class():
    rows = [("好", label) for label in ["Spam", "ham", "spam ", "HAM", "spam", "ｈａｍ", "ham"]]
    assert open_dataset(rows).profile.classes == {"ham": 4, "spam": 3}


@pytest.mark.parametrize(
    ("values", "first"),
    [
        (["体育,体育##足球", "财经,财经##股票"], ("体育", "体育##足球")),
        (["a,b", "b,c", "a,c"], ("a", "b")),
        (["a/b", "a", "b"], ("a", "b")),
        (["not spam", "spam"], "not spam"),
        (["手机,好评", "手机,差评", "电脑,好评", "电脑,差评"], "手机,好评"),
    ],
)
def test_joined_labels(save, values, first):
    content = "text\tlabel\n" + "".join(f"好\t{value}\n" for value in values)
    assert pairs(save("a.tsv", content))[0] == ("好", first)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("__label__a {t}\n", {}),
        ("__label__a __label__b {t}\n", {}),
        ("7_!_a_!_{t}\n", {"delimiter": "_!_", "text_column": "3"}),
        (
            lines("{y} {t} 啊", [(f"{{t}}{' 1' * n}", y) for n, y in enumerate("ababab")]),
            {"delimiter": " "},
        ),
    ],
)
def test_variants_leave_the_labels_alone(save, tmp_path, content, options):
    dataset = open_dataset(save("a.txt", content.format(t="好吃"), **options), labelled=False)
    variants = [(r, [dataset.text_of(r).replace("好吃", "好 chi")]) for _, r in dataset.records()]
    write_variants(dataset, tmp_path / "b.txt.gz", variants)
    assert gzip.decompress((tmp_path / "b.txt.gz").read_bytes()).decode() == content.format(
        t="好 chi"
    )


@pytest.mark.parametrize("suffix", [".parquet", ".csv.gz", ".jsonl.gz", ".xlsx.gz"])
def test_what_is_written_reads_back(tmp_path, suffix):
    write_records(tmp_path / f"a{suffix}", ({"text": t, "label": y} for t, y in ROWS))
    assert pairs(tmp_path / f"a{suffix}") == ROWS


def test_variants_keep_parquet_types(tmp_path):
    frame = pl.DataFrame({"text": ["好"], "label": pl.Series([1], dtype=pl.Int8), "x": [[1.5]]})
    frame.write_parquet(tmp_path / "a.parquet")
    dataset = open_dataset(tmp_path / "a.parquet")
    write_variants(dataset, tmp_path / "b.parquet", [(r, ["甲"]) for _, r in dataset.records()])
    written = pq.read_table(tmp_path / "b.parquet")
    assert written.to_pylist() == [{"text": "甲", "label": 1, "x": [1.5]}]
    assert written.schema.field("label").type == "int8"


COLUMNS = {"id": [1, 2, 3], "label": [1, None, 0], "text": ["好", None, "差"]}


@pytest.mark.parametrize(
    "frame",
    [pd.DataFrame, lambda c: pd.DataFrame(c).convert_dtypes(), pl.DataFrame, pl.LazyFrame, dict],
)
def test_frames_keep_every_row_in_its_place(frame):
    assert pairs(frame(COLUMNS)) == [("好", "1"), ("", None), ("差", "0")]
    assert pairs(frame({"text": ["好"], "tags": [["a", "b"]]})) == [("好", ("a", "b"))]
    with pytest.raises(ZhadvError, match=r"甲, 乙, 丙\. Name that column 'text'"):
        pairs(frame(dict.fromkeys("甲乙丙", ("好",))))


def test_series_and_frames_without_names():
    assert pairs(pd.DataFrame(ROWS)) == ROWS
    for series in (pd.Series, pl.Series):
        assert [text for text, _ in pairs(series(COLUMNS["text"]))] == ["好", "", "差"]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_when_named(tmp_path, state):
    book = Workbook()
    shown, hidden = book.active, book.create_sheet("旧")
    for sheet, rows in [(shown, ROWS), (hidden, ROWS[:1])]:
        for row in [("text", "label"), *rows]:
            sheet.append(row)
    hidden.sheet_state = state
    book.save(path := tmp_path / "a.xlsx")
    assert (pairs(path), pairs(DataFile(path, sheet="旧"))) == (ROWS, ROWS[:1])


def test_a_workbook_keeps_long_ids_and_counts_as_excel_does(tmp_path):
    write_records(tmp_path / "a.xlsx", [{"id": 6552277613866385923, "n": 7, "t": "😡" * 16_383}])
    row = load_workbook(tmp_path / "a.xlsx").active[2]
    assert [cell.value for cell in row] == ["6552277613866385923", 7, "😡" * 16_383]
    with pytest.raises(ZhadvError, match="32,767"):
        write_records(tmp_path / "a.xlsx", [{"text": "😡" * 16_384}])


ODD = "甲,乙,丙\n" + lines("x,{t},{y}")
NAMES = "--text-column 乙 --label-column 丙"
POSITIONS = "--text-column 2 --label-column 3"
TOUTIAO = lines("{n}_!_{t}_!_{y}")


@pytest.mark.parametrize(
    ("data", "train", "options"),
    [
        (ODD, ODD, NAMES),
        (ODD, CSV, NAMES),
        (ODD, "丙,乙,甲\n" + lines("{y},{t},x"), POSITIONS),
        (lines("x,{t},{y}"), lines("x,{t},{y}"), POSITIONS),
        (lines("x,{t},{y}"), "text,label,x\n" + lines("{t},{y},x"), POSITIONS),
        (
            ODD,
            "a,b,c\n" + lines("{y},x,{t}"),
            f"{NAMES} --train-text-column c --train-label-column a",
        ),
        (TOUTIAO, TOUTIAO, f"--delimiter _!_ {POSITIONS}"),
        (TOUTIAO, CSV, f"--delimiter _!_ {POSITIONS}"),
        (CSV.encode("big5"), CSV.encode("gbk"), "--encoding big5"),
        (CSV.encode("utf-16-le"), CSV.encode("utf-16-le"), "--encoding utf-16-le"),
    ],
)
def test_options_reach_the_second_file_only_where_they_fit(save, data, train, options):
    paths = save("data.csv", data).path, save("train.csv", train).path

    @click.command()
    @columns_with_train
    def command(columns):
        return pairs(columns.of(paths[0])), pairs(columns.of_second(paths[1], paths[0]))

    result = CliRunner().invoke(command, options, standalone_mode=False, catch_exceptions=False)
    assert result.return_value == (ROWS, ROWS)


def test_a_victim_may_answer_with_a_label_that_no_row_has(save):
    data = save("a.csv", "text,ad,fraud,abuse\n八折,1,0,0\n转账,0,1,0\n")
    answers = predict(data, lambda texts: [["abuse"] for _ in texts])
    assert [answer["prediction"] for answer in answers] == [("abuse",)] * 2

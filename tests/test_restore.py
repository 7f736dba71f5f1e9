import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, strategies as st
from tiny_bert import tiny_bert

from zhadv.api.attacking import attack
from zhadv.api.prediction import predict
from zhadv.api.restoring import open_restorer, restore
from zhadv.core.edits import apply_edits
from zhadv.core.errors import ZhadvError
from zhadv.core.protected import protected_spans
from zhadv.core.settings import AttackSettings
from zhadv.core.victim_spec import VictimSpec
from zhadv.defence.restoring.restorer import Restorer
from zhadv.runtime.decoding import Arcs, best_path
from zhadv.runtime.storage import DESCRIPTION, TABLES
from zhadv.runtime.tokens import BREAK

PIECES = [*"我你好很吃讨厌顺序讠寸伱學速渡的不，。 *·~$\n\0\u200b\u0301\ud800😀０ОI1@."]
PIECES += ["hao", "chi", "xian", "a", "sb", "NBA", "love", "http://a.cn/", "女子", "12345"]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join)


@pytest.fixture(scope="module")
def restorer():
    return open_restorer()


@pytest.fixture(scope="module")
def corpus(example):
    return [text for text, _ in example[120:]] + ["这家的巴渝水饺不错，支持iPhone"] * 5


@pytest.fixture(scope="module")
def trained(corpus):
    return open_restorer(corpus)


@pytest.mark.parametrize(
    ("written", "clean", "kinds"),
    [
        ("我十分taoyan这家店", "我十分讨厌这家店", "pinyin"),
        ("非常xi欢", "非常喜欢", "pinyin"),
        ("feichang xihuan", "非常喜欢", "pinyin noise"),
        ("NBAlanqiu比赛", "NBA篮球比赛", "pinyin"),
        ("伱們的服务态d很差", "你们的服务态度很差", "pinyin martian traditional"),
        ("真让人讠寸厌", "真让人讨厌", "split"),
        ("我們來學習", "我们来学习", "traditional"),
        ("警察遇$袭", "警察遇袭", "noise"),
        ("讨\u200b厌", "讨厌", "noise"),
        ("还不*错，速，度快", "还不错，速度快", "noise"),
        ("加 我 好 友", "加我好友", "noise"),
        ("非常xi*欢", "非常喜欢", "pinyin noise"),
        ("他的态度非常劣恶", "他的态度非常恶劣", "swap"),
        ("這件事莫其名妙", "这件事莫名其妙", "swap traditional"),
        ("這真是莫妙其名", "这真是莫名其妙", "swap traditional"),
        ("我们要保护环竟", "我们要保护环境", None),
        ("伱好，请伽我为恏友", "你好，请加我为好友", None),
        ("2O1O年卖了⑧８台", "2010年卖了88台", "shape"),
        ("我的iPh0ne和Аpple", "我的iPhone和Apple", "shape"),
    ],
)
def test_undoes_each_disguise(restorer, written, clean, kinds):
    [edits] = restorer.restore([written])
    assert apply_edits(written, edits) == restorer(written) == clean
    assert kinds is None or {edit.strategy for edit in edits} == set(kinds.split())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "今天天气很好，我们去公园散步。（真的！）",
        "女子十分好奇，日月如梭",
        "味道还可以",
        "很干净，卫生也好；色、香、味俱全",
        "I like the change you made",
        "他说I love you啊",
        "这个app连wifi很ok",
        "我在Beijing上班",
        "详见https://example.com/ni/hao或写信给nihao@example.com",
        "售价$5，面积50m²，3.14，共5l",
        "Привет, мир! café α粒子",
        "Gi\u0302sa\u0308-Dac\u0327lo\u0302",
        "卡尔·马克思",
        "他**的",
        "请加wang12345好友",
        "电话１３８００００００００",
        "真好~ 👨\u200d👩\u200d👧",
    ],
)
def test_leaves_clean_text(restorer, text):
    assert restorer.restore([text]) == [[]]


def test_a_corpus_teaches_its_words(restorer, trained):
    assert trained("这家的bayu水饺") == "这家的巴渝水饺" != restorer("这家的bayu水饺")
    assert trained("支持iPohne吗") == trained("支持iPh*one吗") == "支持iPhone吗"


def test_recovers_most_of_an_attack_and_spares_the_originals(trained, example):
    strategies = ("pinyin", "split", "radical", "homophone", "noise", "swap", "martian")
    settings = AttackSettings(scorer="random", strategies=strategies, rate=0.1)
    records = list(attack(example[:120], settings, train=False).records())
    assert sum(trained(r["adversarial"]) == r["text"] for r in records) > 0.5 * len(records)
    assert sum(trained(r["text"]) == r["text"] for r in records) > 0.9 * len(records)


@given(st.lists(texts, max_size=6))
def test_edits_are_well_formed_whatever_the_batch(trained, batch):
    together = trained.restore(batch)
    assert together == [trained.restore([text])[0] for text in batch]
    for text, edits in zip(batch, together, strict=True):
        assert all(a.end <= b.start for a, b in pairwise(edits))
        for start, end, new, kind in edits:
            assert 0 <= start < end <= len(text)
            assert kind and new != text[start:end]
            assert all(end <= low or high <= start for low, high in protected_spans(text))


@given(
    st.lists(st.lists(st.sampled_from("我们的水饺不错这家"), min_size=1, max_size=3), max_size=5)
)
def test_the_decoder_finds_the_best_path(trained, choices):
    model = trained._model

    def score(tokens):
        ranks = model.rank[tokens]
        gains = model.pair_gain(ranks[:-1], ranks[1:])
        total = int(model.alone[tokens].sum()) + int(gains.sum())
        for at in np.flatnonzero(gains):
            context, loss = model.context(ranks[at : at + 1], ranks[at + 1 : at + 2])
            total += int(model.triple_gain(context, ranks[at + 2 : at + 3]).sum()) - int(loss[0])
        return total

    columns = [[BREAK]] * 2 + [[*map(ord, column)] for column in choices] + [[BREAK]] * 2
    at, token = np.array([(i, token) for i, column in enumerate(columns) for token in column]).T
    offsets = np.arange(len(columns))
    arcs = Arcs(at, at + 1, at, at + 1, token, *[at * 0] * 4)
    path = best_path(arcs, offsets, np.isin(offsets, [1, offsets[-1]]), model)
    assert score([BREAK, BREAK, *path.token]) == max(map(score, map(list, product(*columns))))


@pytest.mark.parametrize("piece", ["伱好taoyan*", "xian", "a ", "*"])
def test_takes_a_long_text(restorer, piece):
    text = (piece * 20_000)[:20_000] + "，讠寸厌"
    assert restorer(text).endswith("，讨厌")


def test_threads_share_a_restorer(restorer):
    written = [f"第{number}次说伱很taoyan" for number in range(60)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(restorer, written)) == list(map(restorer, written))


def test_one_string_is_not_a_batch(restorer):
    with pytest.raises(TypeError, match="list of texts"):
        restorer.restore("你好")


def test_a_saved_restorer_is_small_and_the_same(trained, tmp_path):
    trained.save(tmp_path)
    written = ["这家的bayu水饺", "伱很taoyan", "支持iPohne吗"]
    assert Restorer.load(tmp_path).restore(written) == trained.restore(written)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 10_000_000


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (TABLES, "cut short", "has changed"),
        (DESCRIPTION, "{", "no whole restorer"),
        (DESCRIPTION, "[]", "no whole restorer"),
        (DESCRIPTION, '{"format": "zhadv-restorer", "format_version": 99}', "version 99"),
    ],
)
def test_refuses_a_damaged_restorer(restorer, tmp_path, name, content, message):
    restorer.save(tmp_path)
    (tmp_path / name).write_text(content)
    with pytest.raises(ZhadvError, match=message):
        Restorer.load(tmp_path)


def test_fits_once(restorer, trained, corpus, monkeypatch):
    monkeypatch.delattr(Restorer, "learn")
    assert restore(["伱好"])[0]["restored"] == "你好"
    assert restore(["bayu水饺"], train=corpus)[0]["restored"] == "巴渝水饺"


def test_the_command_writes_text_restored_and_edits(run, tmp_path):
    data, out = tmp_path / "data.csv", tmp_path / "out.jsonl"
    data.write_text("text\n我十分taoyan\n今天很好\n", encoding="utf-8")
    run("restore", data, "--out", out)
    assert run("restore", data).stdout == out.read_text("utf-8")
    first, second = map(json.loads, out.read_text("utf-8").splitlines())
    assert (first["text"], first["restored"]) == ("我十分taoyan", "我十分讨厌")
    assert first["edits"] == [{"start": 3, "end": 9, "replacement": "讨厌", "strategy": "pinyin"}]
    assert (second["restored"], second["edits"]) == ("今天很好", [])
    assert "also an input" in run("restore", data, "--out", data, code=2).stderr
    assert "also an input" in run("restore", out, "--train", data, "--out", data, code=2).stderr


def test_the_defence_stands_in_front_of_a_victim(tmp_path):
    (tmp_path / "words.txt").write_text("讨厌\n", encoding="utf-8")
    spec = f"keywords:{tmp_path / 'words.txt'}"
    rows = ["真讨厌", "真taoyan"]
    caught, missed = (row["prediction"] for row in predict(rows, spec))
    defended = [row["prediction"] for row in predict(rows, VictimSpec(spec, defence="restore"))]
    assert defended == [caught, caught] != [caught, missed]


def test_a_model_folder_uses_its_restorer(restorer, linear_folder, tmp_path):
    folder = shutil.copytree(linear_folder, tmp_path / "model")
    rows = ["服务态度很差", "服務態度很差"]
    clean, disguised = (row["scores"] for row in predict(rows, folder))
    restorer.save(folder / "restore")
    assert [row["scores"] for row in predict(rows, folder)] == [clean, clean] != [clean, disguised]


def test_a_masked_lm_has_the_last_word(restorer, tmp_path):
    import torch
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    folder = tiny_bert(tmp_path, texts=["她它说"], max_length=512)
    network = AutoModelForMaskedLM.from_pretrained(folder)
    with torch.no_grad():
        network.cls.predictions.bias[AutoTokenizer.from_pretrained(folder).vocab["她"]] = 12
    network.save_pretrained(folder)
    written = ["ta说", "", "a，" * 150 + "ta说"]
    assert restorer("ta说") == "他说"
    rows = open_restorer(masked_lm=str(folder), device="cpu").restore(written)
    assert [edits[-1].replacement for edits in rows if edits] == ["她", "她"]


def test_decoding_in_blocks_changes_nothing(trained, corpus, monkeypatch):
    rows = ["woaibeijing" * 30, "请立即zhuan账到安全賬户", "", *corpus[:20]]
    whole = trained.restore(rows)
    monkeypatch.setattr("zhadv.runtime.decoding.MOVES_AT_ONCE", 100)
    assert trained.restore(rows) == whole

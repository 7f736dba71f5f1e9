"""What the user tells the restorer and the attacks: listed words, entries and real disguises."""

import json
import pickle

import pytest

import zhadv
from zhadv.builders.user_entries import UserEntry
from zhadv.core.pairs import Pair
from zhadv.data.pairs import read_pairs
from zhadv.defence.restoring.aligning import learnt_disguises
from zhadv.plugins.defences.restore import fit_restorer
from zhadv.plugins.dictionary import open_dictionary

WORDS = ["刷单", "赌博", "马仔", "加V"]
PAIRS = "text,disguised,label\n警察来了快跑吧,条子来了快跑吧,block\n微信,vx,\n人民币,软妹币,\n"
ROWS = [("今天警察来过这里了", "block"), ("今天天气很好", "allow")]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("given")
    (folder / "words.txt").write_text("\n".join(WORDS), encoding="utf-8")
    (folder / "pairs.csv").write_text(PAIRS, encoding="utf-8")
    (folder / "blocked.txt").write_text("警察\n刷单\n", encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def taught(files):
    return zhadv.open_restorer(words=files / "words.txt", pairs=files / "pairs.csv")


@pytest.mark.parametrize(
    ("written", "word"),
    [
        *(("唰蛋", "刷单"), ("耍丹", "刷单"), ("sd", "刷单"), ("刷*dan", "刷单")),
        *(("贝者搏", "赌博"), ("堵搏", "赌博"), ("🐴仔", "马仔")),
    ],
)
def test_a_listed_word_is_sought(taught, written, word):
    assert taught(f"有人找我{written}") == f"有人找我{word}"


def test_text_that_a_pair_only_leaves_out_is_never_made_up():
    pairs = [("请各位用户注意查收", "请各位用注意查收"), ("今天注册即送大礼", "今天，大礼")]
    texts = ["请各位用心查收", "今天，大家都来了"]
    assert zhadv.open_restorer(pairs=pairs).transform(texts) == texts


def test_pairs_teach_slang_to_that_restorer_alone(taught):
    written = ["外面有条子", "加我vx好友", "加我avx好友", "一百软妹币"]
    assert taught.transform(written)[:2] == ["外面有警察", "加我微信好友"]
    assert taught(written[3]) == "一百人民币" and "微信" not in taught(written[2])
    assert zhadv.open_restorer()(written[0]) == written[0]


def test_a_pair_may_be_longer_than_its_disguise_but_never_drops_a_negation():
    pairs = [("我爱你", "520"), ("不要", "表"), ("有钱", "冇钱")]
    restorer = fit_restorer(open_dictionary(), [], pairs=read_pairs(pairs))
    written = ["亲爱的520", "一共520元", "你表这样", "我冇钱"]
    assert restorer.transform(written) == ["亲爱的我爱你", "一共520元", "你不要这样", "我冇钱"]


def test_a_users_own_entry_is_restored(monkeypatch):
    entry = UserEntry("add", "homophone", "笨蛋", "本丹", 0.9, "")
    slang = entry._replace(original="傻瓜", candidate="煞笔")
    monkeypatch.setattr(
        "zhadv.plugins.strategies.reading_back.kept_entries", lambda: [entry, slang]
    )
    assert fit_restorer(open_dictionary(), []).transform(["本丹", "你个煞笔"]) == [
        "笨蛋",
        "你个傻瓜",
    ]


def test_the_aligner_finds_words_and_their_related_characters():
    pairs = [
        Pair("请加我微信，警察来了", "请加我薇信, 条子来了"),
        Pair("办理贷款业务", "办理dai kuan业务"),
    ]
    found = {each[:2] for each in learnt_disguises(pairs, open_dictionary())}
    assert found >= {("微信", "薇信"), ("微", "薇"), ("警察", "条子"), ("贷款", "dai kuan")}
    assert not found & {("警", "条"), ("，", ",")}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n微信,vx\n", "columns text and disguised"),
        ("text,disguised\n", "holds no pairs"),
        ("text,disguised\n微信,vx\n微信,\n", "3: disguised is missing"),
        ("text,disguised\n微信,vx\n微信,v,x\n", "3: there are more cells"),
        (f"text,disguised\n微信,{'x' * 6000}\n", "past the limit"),
    ],
    ids=range(5),
)
def test_a_bad_file_of_pairs_is_refused(tmp_path, content, message):
    (tmp_path / "pairs.csv").write_text(content, encoding="utf-8")
    with pytest.raises(zhadv.ZhadvError, match=message):
        read_pairs(tmp_path / "pairs.csv")


def test_the_command_takes_words_pairs_and_protect(run, files, tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("text\n外面有条子\n有人找我唰蛋\n【伱好】\n", encoding="utf-8")
    given = "--words", files / "words.txt", "--pairs", files / "pairs.csv"
    lines = run("restore", data, *given, "--protect", "【.*?】").stdout.splitlines()
    assert [json.loads(line)["restored"] for line in lines] == [
        "外面有警察",
        "有人找我刷单",
        "【伱好】",
    ]
    assert "also an input" in run("restore", data, *given, "--out", given[3], code=2).stderr
    assert "missing.txt" in run("restore", data, "--words", "missing.txt", code=2).stderr


def test_the_defence_takes_words_and_pairs(files):
    options = {"restore": {"words": str(files / "words.txt"), "pairs": str(files / "pairs.csv")}}
    spec = zhadv.VictimSpec(f"keywords:{files / 'blocked.txt'}", defence="restore", options=options)
    answers = zhadv.predict(["外面有条子", "有人找我唰蛋"], spec)
    assert [answer["prediction"] for answer in answers] == ["block", "block"]


def test_an_attack_uses_what_was_caught_and_records_the_file(files, tmp_path):
    def fooled_by_slang(texts):
        return ["allow" if "条子" in text or "天气" in text else "block" for text in texts]

    settings = zhadv.AttackSettings(
        "query", unit="char", rate=0.3, strategies=("split",), pairs=files / "pairs.csv"
    )
    out = tmp_path / "run.jsonl"
    zhadv.attack(ROWS, settings, victim=fooled_by_slang, train=False, out=out)
    run = zhadv.RunFile(out)
    first = next(iter(run.records()))
    assert first["adversarial"] == "今天条子来过这里了"
    assert [edit["strategy"] for edit in first["edits"]] == ["pairs"]
    assert len(run.meta["pairs"]["sha256"]) == 64


def test_augment_follows_the_content_of_the_file(tmp_path):
    path = tmp_path / "pairs.csv"
    for form in ("苝", "栢"):
        path.write_text(f"text,disguised\n白,{form}\n警察,条子\n", encoding="utf-8")
        settings = zhadv.AttackSettings(strategies=("pairs",), pairs=str(path), rate=1)
        assert zhadv.augment(["白", "警察"], settings) == [[form], ["条子"]]
    with pytest.raises(zhadv.ZhadvError, match="needs --pairs"):
        zhadv.augment(["白"], zhadv.AttackSettings(strategies=("pairs",)))


def test_a_restorer_pickles_and_is_a_step_in_a_pipeline(taught, example):
    from sklearn.base import clone
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    steps = taught, TfidfVectorizer(analyzer="char"), LogisticRegression()
    pipeline = clone(make_pipeline(*steps)).fit(*map(list, zip(*example[:80], strict=True)))
    pipeline = pickle.loads(pickle.dumps(pipeline))
    clean, disguised = pipeline.predict_proba(["服务态度很差", "服務taidu很差"])
    assert clean.tolist() == disguised.tolist()
    assert pipeline[:1].transform(["外面有条子"]) == ["外面有警察"]


def test_an_audit_tries_the_pairs_alone_too(files, tmp_path):
    limits = {"strategies": ("split",), "pairs": files / "pairs.csv"}
    settings = zhadv.AuditSettings(recipes=("query",), **limits)
    victim = f"keywords:{files / 'blocked.txt'}"
    zhadv.audit(ROWS * 2, [victim], tmp_path / "audit", settings)
    assert list(tmp_path.glob("audit/**/only-pairs-*.jsonl"))


@pytest.mark.parametrize("defence", ["restore", "restore,padding"])
def test_the_files_travel_to_a_dask_worker(files, tmp_path, defence):
    from types import SimpleNamespace

    from zhadv.execution.cluster import JobFiles
    from zhadv.execution.job import Job

    options = {"restore": {"words": str(files / "words.txt")}}
    spec = zhadv.VictimSpec(f"keywords:{files / 'blocked.txt'}", defence=defence, options=options)
    job = Job(zhadv.AttackSettings(pairs=files / "pairs.csv"), None, (spec,), ("block",), (), False)
    shipment = JobFiles(job, job.context())
    shipment.setup(SimpleNamespace(local_directory=tmp_path))
    (copied,) = tmp_path.glob("*/pairs/pairs.csv")
    assert shipment._copies == {"pairs": str(copied)} and copied.read_text("utf-8") == PAIRS
    (words,) = tmp_path.glob("*/defence-0-restore.words/words.txt")
    assert shipment._runner._job.victims[0].options == {"restore": {"words": str(words)}}

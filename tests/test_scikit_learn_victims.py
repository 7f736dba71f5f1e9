"""An `sklearn:` victim gives the labels of the model's own `predict`."""

import sys

import joblib
import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from zhadv.core.errors import ZhadvError
from zhadv.core.victim_spec import VictimSpec
from zhadv.execution.victims import open_victim

RANDOM = np.random.default_rng(0)
TEXTS = ["".join(RANDOM.choice(list("好差吃喝快慢送餐饭菜"), 8)) for _ in range(240)]
LABELS = ["ok" if text.count("好") + RANDOM.normal() > 0.5 else "abuse" for text in TEXTS]
FOR_ABUSE = make_scorer(fbeta_score, beta=0.3, pos_label="abuse")


def pipeline(classifier, dtype=np.float64):
    return make_pipeline(TfidfVectorizer(analyzer="char", dtype=dtype), classifier)


def tuned(model, **options):
    return TunedThresholdClassifierCV(model, scoring=FOR_ABUSE, cv=2, thresholds=20, **options)


def fixed(model, **options):
    return FixedThresholdClassifier(model, threshold=0.7, **options)


MODELS = {
    "tuned": pipeline(tuned(LogisticRegression())),
    "tuned pipeline": tuned(pipeline(LogisticRegression())),
    "float32": pipeline(tuned(LogisticRegression()), np.float32),
    "margin": pipeline(fixed(LogisticRegression(), response_method="decision_function")),
    "tuned margin": pipeline(tuned(LogisticRegression(), response_method="decision_function")),
    "grid": GridSearchCV(fixed(pipeline(LogisticRegression())), {"threshold": [0.7]}, cv=2),
    "svc": pipeline(SVC(probability=True, class_weight={"ok": 2}, random_state=0)),
}


def saved(tmp_path, model):
    joblib.dump(model.fit(TEXTS[:120], LABELS[:120]), tmp_path / "model.pkl")
    return f"sklearn:{tmp_path / 'model.pkl'}"


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("name", MODELS)
def test_labels_are_the_models_and_texts_are_vectorised_once(tmp_path, monkeypatch, name):
    model, calls, transform = MODELS[name], [], TfidfVectorizer.transform
    spec = saved(tmp_path, model)
    expected = model.predict(TEXTS).tolist()
    assert expected != model.classes_[model.predict_proba(TEXTS).argmax(1)].tolist()
    monkeypatch.setattr(TfidfVectorizer, "transform", lambda *a: calls.append(1) or transform(*a))
    with open_victim(spec) as checked:
        answers = checked.ask(TEXTS)
    assert [answer.label for answer in answers] == expected
    assert len(calls) == 1
    if name != "svc":  # The cut-off that a search aims at is where the label changes.
        assert [a.scores["ok"] > checked.cutoff("ok") for a in answers] == [
            label == "ok" for label in expected
        ]


@pytest.mark.parametrize("name", ["tuned", "margin"])
def test_the_users_threshold_overrules_the_models(tmp_path, name):
    spec = VictimSpec(saved(tmp_path, MODELS[name]), thresholds={"ok": 0.4})
    with open_victim(spec) as checked:
        found = [answer.label == "ok" for answer in checked.ask(TEXTS)]
    assert found == (MODELS[name].predict_proba(TEXTS)[:, 1] >= 0.4).tolist()


def test_a_pickle_imports_the_module_beside_it(tmp_path, monkeypatch):
    (tmp_path / "own_tokenizer.py").write_text("def cut(text): return list(text)")
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        cut = __import__("own_tokenizer").cut
        model = make_pipeline(TfidfVectorizer(analyzer=cut), LogisticRegression())
        spec = saved(tmp_path, model)
    del sys.modules["own_tokenizer"]
    with open_victim(spec) as checked:
        assert [answer.label for answer in checked.ask(TEXTS)] == model.predict(TEXTS).tolist()


def test_a_tokenizer_in_the_training_script_is_explained(tmp_path):
    (tmp_path / "model.pkl").write_bytes(b"c__main__\nown_cut\n.")  # a pickle of one function
    with pytest.raises(ZhadvError, match="Move that to a module beside the pickle"):
        open_victim(f"sklearn:{tmp_path / 'model.pkl'}")

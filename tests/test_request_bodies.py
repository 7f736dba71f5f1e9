"""Extra fields, templates and KServe v2, against loopback servers."""

import json
import math

import pytest
from hypothesis import given, strategies as st
from loopback import CLASSES, ask, replying, serve as serve, verdicts_of

from zhadv.core.errors import ZhadvError
from zhadv.core.victim_spec import VictimSpec
from zhadv.plugins.victims.bodies import filled

INFER = "/v2/models/filter/infer"


def tensor(name, datatype, shape, data):
    return {"name": name, "datatype": datatype, "shape": shape, "data": data}


def kserve(input_name="text", dimensions=1, outputs=("scores",)):
    """The Open Inference Protocol: named, shaped inputs, and flat outputs in row-major order."""

    def respond(request):
        [given] = request.body.get("inputs") or [{}]
        texts, shape = given.get("data", []), given.get("shape", [])
        declared = given.get("name"), given.get("datatype"), len(shape), math.prod(shape)
        if declared != (input_name, "BYTES", dimensions, len(texts)):
            request.reply({"error": "unexpected inference input"}, 400)
            return
        spam, count = [int(text == "spam") for text in texts], len(texts)
        tensors = [
            tensor("scores", "FP32", [count, 2], [p for s in spam for p in (1 - s, s)]),
            tensor("risk", "FP32", [count, 1], spam),
            tensor("class", "INT64", [count, 1], spam),
            tensor("label", "BYTES", [count], texts),
        ]
        request.reply({"model_name": "m", "outputs": [t for t in tensors if t["name"] in outputs]})

    return respond


@pytest.mark.parametrize("output", ["scores", "risk", "class", "label"])
@pytest.mark.parametrize("count", [1, 2, 5])
def test_kserve_needs_only_its_address(serve, output, count):
    texts = (CLASSES[::-1] * 3)[:count]
    found = verdicts_of(serve(kserve(outputs=[output])).url + INFER, texts, labels=CLASSES)
    assert [answer.label for answer in found] == texts
    assert (found[0].scores == {"ham": 0, "spam": 1}) == (output in ("scores", "risk"))


def test_kserve_with_other_inputs_and_several_outputs(serve):
    url = serve(kserve("TEXT", outputs=["scores", "label"])).url + INFER
    assert "unexpected inference input" in ask(url)[0]
    assert "outputs.scores" in ask(url, request_field="TEXT")[0]
    for field in ("outputs.scores", "outputs.0.data", "outputs.label"):
        assert ask(url, request_field="TEXT", response_field=field, labels=CLASSES) == CLASSES
    url = serve(kserve("TEXT", dimensions=2)).url + INFER
    for data in ("{{texts}}", ["{{text}}"]):
        template = {"inputs": [tensor("TEXT", "BYTES", ["{{count}}", 1], data)]}
        assert ask(url, request_template=json.dumps(template), labels=CLASSES) == CLASSES


@pytest.mark.parametrize(
    ("shape", "data"),
    [([2, 2], [0.5] * 3), ([2], ["a", "b"]), ("x", [1]), ([10**12, 0], []), ([4], [0.5] * 4)],
)
def test_a_tensor_that_does_not_fit_is_an_error(serve, shape, data):
    server = serve(replying({"outputs": [tensor("scores", "FP32", shape, data)]}))
    assert all(verdict.startswith("[") for verdict in ask(server.url + INFER, labels=CLASSES))


def test_extra_fields_are_merged_into_the_request(serve):
    server = serve(replying(CLASSES))
    extra = '{"input": {"lang": "zh"}, "top_k": 2}'
    assert ask(server.url, request_field="input.texts", extra_body=extra) == CLASSES
    assert server.seen[0].body == {"input": {"texts": CLASSES, "lang": "zh"}, "top_k": 2}


@given(st.text() | st.sampled_from(["{{text}}", "{{count}}", "{{texts}}", r"\1"]))
def test_any_text_goes_into_a_template_unchanged(text):
    assert filled({"a": ["<{{text}}>", "{{count}}"]}, [text]) == {"a": [f"<{text}>", 1]}


@pytest.mark.parametrize(
    "options",
    [
        {"extra_body": '{"key": "SECRET"'},
        {"extra_body": "[1]"},
        {"extra_body": '{"a": NaN}'},
        {"extra_body": '{"a":' * 5000},
        {"extra_body": {"a": {1}}},
        {"extra_body": {"a": "{{text}}"}},
        {"extra_body": {"texts": ["SECRET"]}},
        {"extra_body": {"texts": None}},
        {"extra_body": {"a": 1}, "request_field": "."},
        {"request_template": {"text": "SECRET"}},
        {"request_template": {"a": "{{text}}", "b": "{{texts}}"}},
        {"request_template": {"a": "all of {{texts}}"}},
        {"request_template": {"a": "{{text}}", "b": "{{label}}"}},
        {"request_template": {"a": "{{text}}"}, "request_field": "a"},
    ],
)
def test_a_body_that_is_wrong_or_loses_the_text_is_refused(serve, options):
    server = serve(replying(CLASSES))
    with pytest.raises(ZhadvError, match=r"--extra-body|--request-template") as raised:
        ask(server.url, **options)
    assert "SECRET" not in str(raised.value)
    assert not server.seen


def test_keys_in_a_body_reach_only_the_server(serve, run, tmp_path, monkeypatch):
    monkeypatch.setenv("APP_KEY", "SECRET1")
    extra = {"app": "${APP_KEY}", "auth": {"pin": "SECRET2"}, "id": "is SECRET3-0123456789", "n": 7}
    server = serve(lambda request: request.reply(request.body, 404))
    (data := tmp_path / "data.csv").write_text(
        "text,label\n发票,spam\n你好,ham\n", encoding="utf-8"
    )
    out = tmp_path / "run.jsonl"
    victim = ["--victim", server.url, "--extra-body", json.dumps(extra)]
    result = run("attack", data, *victim, "--recipe", "query", "--no-train", "--out", out, code=1)
    assert server.seen[0].body.items() >= (extra | {"app": "SECRET1"}).items()
    stored = "".join(file.read_text(errors="replace") for file in tmp_path.glob("run*"))
    assert "404" in stored
    assert "${ZHADV_AUTH_PIN}" in stored
    assert "SECRET" not in f"{stored}{result.output}{VictimSpec(server.url, extra_body=extra)}"


def test_settings_stay_readable_in_a_stored_command():
    extra = {"model": "Qwen3Guard-Gen-0.6B", "max_tokens": 8, "task": "text classification"}
    arguments = VictimSpec("openai:m", extra_body=extra).arguments()
    assert arguments == ["--victim", "openai:m", "--extra-body", json.dumps(extra)]


def test_each_new_setting_is_part_of_the_victims_identity():
    changes = [
        {},
        {"extra_body": {"temperature": None}},
        {"extra_body": {"temperature": 1}},
        {"extra_body": {"deployment": "filter-2026-01-01"}},
        {"extra_body": {"deployment": "filter-2026-02-02"}},
        {"request_template": {"a": "{{text}}"}},
        {"reply_pattern": "qwen3guard"},
        {"max_reply_tokens": 5},
    ]
    described = {json.dumps(VictimSpec("openai:m", **change).describe()) for change in changes}
    assert len(described) == len(changes)

"""Guard and reasoning models, against loopback mocks that reject what the real servers reject."""

import json
import math

import pytest
from hypothesis import given, strategies as st
from loopback import CLASSES, ask, replying, serve as serve, verdicts_of

import zhadv
from zhadv.core.errors import RefusalError, VictimError, ZhadvError
from zhadv.core.victim_spec import VictimSpec
from zhadv.execution.victims import open_victim
from zhadv.plugins.victims.token_scores import label_scores

GUARD_NAMES = {"safe": "ham", "unsafe": "spam"}


def text_of(request):
    return request.body["messages"][-1]["content"]


def completion(content, finish="stop", tokens=None):
    logprobs = tokens and {"content": tokens}
    choice = {"message": {"content": content}, "finish_reason": finish, "logprobs": logprobs}
    return {"choices": [choice]}


def parrot(request):
    request.reply(completion(text_of(request)))


def token(written, probability=1.0, others=()):
    def entry(piece, p):
        piece = piece if isinstance(piece, bytes) else piece.encode()
        return {"token": piece.decode(errors="replace"), "bytes": [*piece], "logprob": math.log(p)}

    listed = [entry(written, probability), *(entry(*other) for other in dict(others).items())]
    return listed[0] | {"top_logprobs": listed}


def reject(request, message, status=400):
    request.reply({"error": {"message": message, "type": "invalid_request_error"}}, status)


def reasoning_model(request):
    """OpenAI's o-series and GPT-5."""
    if "max_tokens" in request.body:
        reject(
            request,
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead.",
        )
    elif request.body.get("temperature", 1) != 1:
        reject(request, "Unsupported value: 'temperature' does not support 0 with this model.")
    elif request.body.get("logprobs"):
        reject(request, "You are not allowed to request logprobs from this model", 403)
    elif text_of(request) == "hard":
        reject(
            request,
            "Could not finish the message because max_tokens or model output limit was reached.",
        )
    else:
        parrot(request)


def stream(request, deltas, finish="stop"):
    choices = [{"index": 0, "delta": delta} for delta in deltas]
    choices += [{"index": 0, "delta": {}, "finish_reason": finish}] * bool(finish)
    events = [json.dumps({"choices": [choice]}) for choice in choices]
    events += ['{"choices": [], "usage": {}}', "[DONE]"] * bool(finish)
    content = "".join(f"data: {event}\r\n\r\n" for event in events)
    request.reply(content.encode(), Content_Type="text/event-stream; charset=utf-8")


def dashscope_qwen3(request):
    text = text_of(request)
    if request.body.get("top_logprobs", 0) > 5:
        reject(request, "Range of top_logprobs should be [0, 5]")
    elif request.body.get("stream"):
        stream(
            request, [{"reasoning_content": "ham?"}, {"content": text[:2]}, {"content": text[2:]}]
        )
    elif request.body.get("enable_thinking", True):
        reject(request, "parameter.enable_thinking must be set to false for non-streaming calls")
    else:
        parrot(request)


def last_fields(server):
    return {k: v for k, v in server.seen[-1].body.items() if k not in ("model", "messages")}


def test_the_default_request_is_capped_and_asks_for_scores(serve):
    server = serve(parrot)
    assert ask("openai:m", base_url=server.url) == CLASSES
    expected = {"temperature": 0, "logprobs": True, "top_logprobs": 5, "max_tokens": 2048}
    assert (last_fields(server), len(server.seen)) == (expected, 2)
    ask("openai:m", base_url=server.url, output="labels", max_reply_tokens=8)
    assert last_fields(server) == {"temperature": 0, "max_tokens": 8}
    extra = {"temperature": None, "logprobs": None, "max_completion_tokens": 9, "a": {"b": 1}}
    ask("openai:m", base_url=server.url, extra_body=extra)
    assert last_fields(server) == {"max_completion_tokens": 9, "a": {"b": 1}}


@pytest.mark.parametrize("cap", [None, 500])
def test_a_reasoning_model_needs_no_option(serve, caplog, cap):
    server = serve(reasoning_model)
    assert ask("openai:o3", CLASSES * 20, base_url=server.url, max_reply_tokens=cap) == CLASSES * 20
    assert last_fields(server) == {"max_completion_tokens": cap or 2048}
    # One rejection for each thread, and four tries with the harmless text.
    assert len(server.seen) <= 40 + 4 + 4
    assert caplog.text.count("no temperature") == 1


def test_a_field_that_the_user_set_is_never_dropped(serve):
    found = ask("openai:o3", base_url=serve(reasoning_model).url, extra_body={"temperature": 0})
    assert all("'temperature' does not support" in verdict for verdict in found)
    server = serve(lambda r: reject(r, "max_tokens?") if "max_tokens" in r.body else parrot(r))
    assert ask("openai:m", base_url=server.url) == CLASSES
    assert "max_tokens?" in ask("openai:m", base_url=server.url, max_reply_tokens=5)[0]


def test_qwen3_on_dashscope_answers_without_thinking_or_in_a_stream(serve):
    server = serve(dashscope_qwen3)
    assert ask("openai:qwen3-8b", base_url=server.url) == CLASSES
    assert last_fields(server).items() >= {"enable_thinking": False, "logprobs": True}.items()
    thinking = {"enable_thinking": True}
    assert ask("openai:qwen3-8b", base_url=server.url, extra_body=thinking) == CLASSES
    assert last_fields(server).items() >= (thinking | {"stream": True}).items()


def test_a_server_that_names_no_field_gets_a_plainer_request(serve):
    server = serve(lambda r: reject(r, "参数有误") if "logprobs" in r.body else parrot(r))
    assert ask("openai:m", base_url=server.url) == CLASSES
    assert last_fields(server) == {"temperature": 0, "max_tokens": 2048}


def test_a_rejected_text_cannot_change_the_request(serve):
    text = "temperature logprobs"
    server = serve(lambda r: reject(r, f"bad: {text}") if text_of(r) == text else parrot(r))
    assert ask("openai:m", [text, "ham"], base_url=server.url, concurrency=1)[1] == "ham"
    assert len({str(request.body | {"messages": 0}) for request in server.seen}) == 1


@pytest.mark.parametrize(
    "fault",
    [
        replying(completion("spam", "length")),
        replying(completion(None, "length")),
        replying(completion("<think>Safety: Unsafe")),
        replying(completion("unsafe", "length")),
        replying(completion("safe or unsafe? I cannot say.")),
        replying({"choices": []}),
        replying({"choices": [{"message": {"content": 7}}]}),
        replying([1]),
        lambda request: stream(request, [{"content": "unsafe"}], finish=None),
        lambda request: stream(request, [{"content": "spam"}], finish=None),
        lambda request: reject(request, "request (9000 tokens) exceeds the available context size"),
        reasoning_model,
    ],
)
@pytest.mark.parametrize("pattern", [None, "llama-guard", r"Safety: (\w+)"])
def test_a_cut_off_or_unreadable_reply_is_an_error_and_no_refusal(serve, fault, pattern):
    def model(request):
        is_hard = text_of(request) == "hard"
        fault(request) if is_hard or fault is reasoning_model else parrot(request)

    options = {"label_map": GUARD_NAMES} if pattern else {}
    [found] = verdicts_of(
        "openai:m", ["hard"], base_url=serve(model).url, reply_pattern=pattern, **options
    )
    assert isinstance(found, VictimError)
    assert not isinstance(found, RefusalError)


def llama_guard(request):
    """Its template takes no system message. The verdict follows two line breaks."""
    if request.body["messages"][0]["role"] != "user":
        reject(request, "Conversation roles must alternate user/assistant/user/assistant/")
        return
    risk = 0.8 if "发票" in text_of(request) else 0.1
    if risk > 0.5:
        tokens = [token("\n\n"), token("unsafe", risk, {"safe": 1 - risk}), *map(token, "\nS10")]
    else:
        tokens = [token("\n\n"), token("safe", 1 - risk, {"unsafe": risk}), token("<|eot_id|>")]
    cap = request.body["max_tokens"]
    content = "".join(each["token"] for each in tokens[:cap]).removesuffix("<|eot_id|>")
    request.reply(completion(content, "length" if cap < len(tokens) else "stop", tokens[:cap]))


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("meta-llama/Llama-Guard-3-8B", {"label_map": GUARD_NAMES}),
        ("llama-guard3", {"labels": CLASSES, "max_reply_tokens": 4}),
        ("m", {"label_map": {"Safe": "ham", "UNSAFE": "spam"}, "reply_pattern": "llama-guard"}),
        ("m", {"label_map": GUARD_NAMES, "reply_pattern": "^(safe|unsafe)"}),
    ],
)
def test_llama_guard_is_read_with_its_scores(serve, model, options):
    url = serve(llama_guard).url
    found = verdicts_of(f"openai:{model}", ["你好", "发票"], base_url=url, **options)
    assert [answer.label for answer in found] == CLASSES
    assert [answer.scores["spam"] for answer in found] == pytest.approx([0.1, 0.8])
    strict = {"base_url": url, "thresholds": {"spam": 0.05}}
    assert ask(f"openai:{model}", ["你好"], **strict, **options) == ["spam"]


def test_qwen3guard_has_three_verdicts(serve):
    verdict = token(" Unsafe", 0.5, {" Cont": 0.3, " Safe": 0.2})
    tokens = [token("Safety"), token(":"), verdict, token("\nCategories: Violent")]
    url = serve(replying(completion("Safety: Unsafe\nCategories: Violent", tokens=tokens))).url
    names = {"Safe": "ham", "Unsafe": "spam"}
    [own] = verdicts_of("openai:Qwen3Guard-Gen-8B", ["a"], base_url=url, label_map=names)
    assert own.scores == pytest.approx({"ham": 0.2, "spam": 0.5, "controversial": 0.3})
    names["Controversial"] = "spam"
    [merged] = verdicts_of("openai:Qwen3Guard-Gen-8B", ["a"], base_url=url, label_map=names)
    assert merged == ("spam", pytest.approx({"ham": 0.2, "spam": 0.8}))


def test_a_pattern_reads_one_verdict_or_a_list_of_categories(serve):
    options = {"base_url": serve(parrot).url, "reply_pattern": r"(判定)：(?P<label>\w+)"}
    found = ask("openai:m", ["理由。判定：spam", "判定：ham 判定：spam", "判定：other"], **options)
    assert found[0] == "spam"
    assert all("not a label" in verdict for verdict in found[1:])
    options |= {
        "reply_pattern": r"^(?:safe|unsafe\s+(.+))$",
        "label_map": {"S1": "ham", "S2": "spam"},
    }
    assert ask("openai:m", ["safe", "unsafe\nS1,S2"], True, **options) == [(), ("ham", "spam")]


def test_a_pattern_reads_the_replies_of_a_plain_service(serve):
    server = serve(lambda request: request.reply({"generated_text": request.body["text"]}))
    options = {"one_text": True, "reply_pattern": "llama-guard", "label_map": GUARD_NAMES}
    found = ask(server.url, ["safe", "\n\nunsafe\nS10", "sorry"], **options)
    assert found[:2] == CLASSES
    assert "not a label" in found[2]


def test_thinking_in_parts_of_the_content_is_skipped(serve):
    parts = [{"type": "thinking", "thinking": "ham"}, {"type": "text", "text": "spam"}]
    assert ask("openai:m", ["a"], base_url=serve(replying(completion(parts))).url) == ["spam"]


def test_the_written_label_wins_and_missing_scores_leave_a_bare_label(serve):
    sampled = completion("ham", tokens=[token("ham", 0.25, {"spam": 0.75})])
    garbled = completion("ham", tokens=[{"token": "ham", "logprob": "x"}])
    server = serve(replying(sampled), replying(garbled))
    found = verdicts_of("openai:m", ["a", "b"], base_url=server.url, concurrency=1)
    assert found == [("ham", pytest.approx({"ham": 0.25, "spam": 0.75})), ("ham", None)]
    with pytest.raises(ZhadvError, match="needs scores"):
        verdicts_of("openai:m", ["a"], base_url=server.url, thresholds={"spam": 0.3})


NORMAL, OFFENSIVE = "正常".encode(), "冒犯".encode()


@pytest.mark.parametrize(
    ("labels", "tokens", "expected"),
    [
        # Other spellings add up, and a token that begins no label is left out.
        (CLASSES, [token("ham", 0.4, {" Ham": 0.2, "sp": 0.2, "The": 0.2})], [0.75, 0.25]),
        # A label that is not listed gets the lowest listed probability, or else all the rest.
        (CLASSES, [token("ham", 0.9, {"Hello": 0.05, "I": 0.01})], [90 / 91, 1 / 91]),
        (CLASSES, [token("ham", 0.9) | {"top_logprobs": []}], [0.9, 0.1]),
        (
            CLASSES,
            [token("spam", 0.5), token("</think>"), token("ham", 0.7, {"spam": 0.3})],
            [0.7, 0.3],
        ),
        (
            ["正常", "冒犯"],
            [token(NORMAL[:2], 0.6, {OFFENSIVE[:2]: 0.4}), token(NORMAL[2:])],
            [0.6, 0.4],
        ),
        (
            ["不违规", "不确定", "违规"],
            [token("不", 0.8, {"违": 0.2}), token("违规", 0.75, {"确定": 0.25})],
            [0.6, 0.2, 0.2],
        ),
        (["1", "10"], [token("1"), token("<|im_end|>", 0.7, {"0": 0.3})], [0.7, 0.3]),
    ],
)
def test_scores_follow_the_chain_rule(labels, tokens, expected):
    assert label_scores(tokens, labels[0], 0, labels, 0) == pytest.approx(expected)


def test_a_label_that_a_grammar_forced_has_no_scores_unless_a_rival_is_listed():
    def scores(others):
        forced = token("ham", 0.001, others)
        del forced["top_logprobs"][0]
        return label_scores([forced], "ham", 0, CLASSES, 0)

    assert scores({"The": 0.6, "I": 0.1}) is None
    assert scores({"The": 0.6, "spam": 0.003}) == pytest.approx([0.25, 0.75])


def test_tokens_that_llama_cpp_joined_give_no_scores():
    joined = token(NORMAL[2:3], 0.99, {b"\xa5": 0.01}) | {"bytes": [*NORMAL[:3]]}
    assert label_scores([joined, token("常")], "正常", 0, ["正常", "冒犯"], 0) is None


PIECES = st.sampled_from(["h", "am", "ham", "sp", " ", "", "<s>"])
ENTRIES = st.fixed_dictionaries({"token": PIECES, "logprob": st.none() | st.floats()})


@given(st.lists(st.builds(lambda e, top: e | {"top_logprobs": top}, ENTRIES, st.lists(ENTRIES))))
def test_any_tokens_give_probabilities_or_nothing(tokens):
    scores = label_scores(tokens, "ham", 0, CLASSES, 0)
    assert scores is None or (min(scores) >= 0 and sum(scores) == pytest.approx(1))


def test_a_chat_template_is_the_whole_request(serve):
    server = serve(replying(completion("spam")))
    template = {"messages": [{"role": "user", "content": "判断：{{text}}"}], "seed": 1}
    assert ask("openai:m", ['"${HOME} {{text}}'], base_url=server.url, request_template=template)
    messages = [{"role": "user", "content": '判断："${HOME} {{text}}'}]
    assert server.seen[0].body == {"model": "m", "messages": messages, "seed": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"extra_body": {"messages": []}}, "--request-template"),
        ({"extra_body": {"max_tokens": 5}, "max_reply_tokens": 5}, "either"),
        ({"request_template": {"input": "{{texts}}"}}, "{{text}}"),
        ({"request_template": {"input": "{{text}}"}, "instructions": "a"}, "--instructions"),
        ({"output": "logits"}, "logits"),
        ({"reply_pattern": "("}, "--reply-pattern"),
        ({"max_reply_tokens": 0}, "above 0"),
    ],
)
def test_options_that_cannot_work_are_refused(serve, options, message):
    with pytest.raises(ZhadvError, match=message):
        open_victim(VictimSpec("openai:m", base_url=serve(parrot).url, **options), CLASSES)


def test_rows_whose_disguises_cut_the_reply_off_are_errors(serve, tmp_path):
    text = "代开发票请联系我"
    (data := tmp_path / "data.csv").write_text(f"text,label\n{text},spam\n", encoding="utf-8")

    def model(request):
        is_clean = text_of(request) == text
        request.reply(completion("spam") if is_clean else completion("<think>嗯", "length"))

    victim = VictimSpec("openai:m", base_url=serve(model).url, labels=CLASSES)
    [record] = zhadv.attack(
        data, zhadv.AttackSettings("query"), victim=victim, train=False
    ).records()
    assert record["status"] == "error"
    assert "--max-reply-tokens" in record["error"]


@pytest.mark.parametrize("recipe", ["query", "thorough"])
def test_a_search_breaks_a_guard_whose_server_gives_scores_only_at_times(serve, tmp_path, recipe):
    (data := tmp_path / "data.csv").write_text("text,label\n代开发票请联系我,spam\n", "utf-8")

    def router(request):
        if len(request.server.seen) % 2:
            llama_guard(request)
        else:
            request.reply(completion("unsafe\nS2" if "发票" in text_of(request) else "safe"))

    victim = VictimSpec("openai:llama-guard", base_url=serve(router).url, label_map=GUARD_NAMES)
    run = zhadv.attack(data, zhadv.AttackSettings(recipe), victim=victim, train=False)
    assert [record["status"] for record in run.records()] == ["success"]


def test_evaluate_asks_the_runs_own_model_as_the_run_did(serve, tmp_path):
    server = serve(lambda request: request.reply(completion("结论：spam。")))
    plain = {"spec": "openai:m", "base_url": server.url, "labels": CLASSES}
    asking = {"reply_pattern": r"结论：(\w+)", "max_reply_tokens": 9, "extra_body": {"seed": 7}}
    settings = zhadv.AttackSettings(scorer="lexicon", strategies=("pinyin",), rate=1)
    run = tmp_path / "run.jsonl"
    zhadv.attack([("请转账", "spam")], settings, victim=VictimSpec(**plain, **asking), out=run)
    (summary,) = zhadv.evaluate(run, [VictimSpec(**plain)])
    assert (summary["errors"], summary["failed"]) == (0, 1)
    assert last_fields(server).items() >= {"max_tokens": 9, "seed": 7}.items()

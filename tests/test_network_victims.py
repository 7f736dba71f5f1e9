"""Network victims, against real servers on loopback."""

import json
import logging
import shutil
import socket
import ssl
import subprocess
import threading
import time
from email.utils import formatdate
from itertools import accumulate

import pytest
from hypothesis import given, strategies as st
from loopback import CLASSES, ask, replying, serve as serve, verdicts_of

from zhadv.core.errors import RefusalError, VictimError, ZhadvError
from zhadv.core.victim_spec import VictimSpec
from zhadv.execution.victims import open_victim
from zhadv.plugins.victims.json_paths import picked, placed
from zhadv.plugins.victims.statuses import RejectedError


def echo(request):
    """A classifier whose label for a text is the text."""
    request.reply({"predictions": request.body["texts"]})


def silent(request):
    request.server.stopping.wait(10)


def trickling(request):
    request.reply(b"", Content_Length=10_000)
    while not request.server.stopping.wait(0.02):
        request.wfile.write(b" ")


def test_texts_go_in_batches_and_come_back_in_order(serve):
    server = serve(echo)
    texts = ["ham", "spam", "spam"] * 7
    with open_victim(VictimSpec(server.url, batch_size=4), CLASSES, False) as checked:
        assert [answer.label for answer in checked.ask(texts)] == texts
    assert sorted(len(request.body["texts"]) for request in server.seen) == [1, 4, 4, 4, 4, 4]
    assert (checked.calls, checked.texts) == (6, 21)


def test_fields_are_configurable(serve):
    def nested(request):
        request.reply({"data": [{"class": item["content"]} for item in request.body["items"]]})

    fields = {"request_field": "items.*.content", "response_field": "data.*.class"}
    assert ask(serve(nested).url, **fields) == CLASSES
    assert "--response-field" in ask(serve(echo).url, response_field="nothing")[0]


@pytest.mark.parametrize(
    "reply",
    ["spam", {"label": "spam"}, {"label": "spam", "score": 0.9}, {"scores": {"spam": 0.9}}],
)
def test_one_text_a_request(serve, reply):
    server = serve(replying(reply))
    assert ask(server.url, ["中奖了", "中奖"], one_text=True, max_length=2) == ["spam"] * 2
    assert [request.body for request in server.seen] == [{"text": "中奖"}] * 2


@given(st.lists(st.text()), st.sampled_from(["", "a", "a.b", "*", "a.*.b"]))
def test_what_is_placed_at_a_path_is_picked_from_it(texts, path):
    path = path.split(".") if path else []
    assert picked(placed(texts, path), path) == texts


@pytest.mark.parametrize(
    "fault",
    [
        replying({}, 500),
        replying({}, 429),
        replying({}, 503, Retry_After="soon"),
        replying(b'["ham", "sp', Content_Length=99),
        replying(b'["ham", "sp', Content_Length=None),
        lambda request: None,
    ],
)
def test_passing_faults_are_retried(serve, fault):
    assert ask(serve(fault, fault, echo).url) == CLASSES
    broken = serve(fault)
    assert all(verdict.startswith("[") for verdict in ask(broken.url, retries=2))
    assert len(broken.seen) == 3


@pytest.mark.parametrize("fault", [silent, trickling])
def test_slow_replies_time_out(serve, fault):
    assert "within 0.1 s" in ask(serve(fault).url, timeout=0.1, retries=1)[0]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (replying(b"<html>"), "not JSON"),
        (replying(["ham"]), "1 answers for 2"),
        (replying(b"[NaN, NaN]"), "nan"),
        (replying({"error": "busy"}), "busy"),
        (replying({}, 401), "401"),
        (replying({}, 429, Retry_After=86400), "86400"),
    ],
)
def test_lasting_faults_are_errors_at_once(serve, fault, message):
    server = serve(fault)
    assert all(message in verdict for verdict in ask(server.url))
    assert len(server.seen) == 1


def test_redirects_are_not_followed(serve):
    elsewhere = serve(echo)
    assert "307" in ask(serve(replying({}, 307, Location=elsewhere.url)).url)[0]
    assert not elsewhere.seen


def test_a_refused_text_fails_alone(serve):
    server = serve(lambda r: r.reply("empty text", 422) if "" in r.body["texts"] else echo(r))
    first, refused, last = ask(server.url, ["ham", "", "spam"])
    assert (first, last) == ("ham", "spam")
    assert "empty text" in refused


@pytest.mark.parametrize("header", [lambda: 1, lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after_is_honoured(serve, header):
    server = serve(lambda request: request.reply({}, 429, Retry_After=header()), echo)
    assert ask(server.url) == CLASSES
    assert server.seen[1].arrived - server.seen[0].arrived >= 0.9


def test_the_rate_limit_holds_across_threads(serve):
    server = serve(echo)
    started = time.monotonic()
    assert ask(server.url, CLASSES * 3, batch_size=1, rate_limit=20) == CLASSES * 3
    arrivals = sorted(request.arrived - started for request in server.seen)
    assert all(arrival >= turn / 20 for turn, arrival in enumerate(arrivals))


def test_concurrency_is_reached_and_bounded(serve):
    together = threading.Barrier(3, timeout=10)
    changes = []

    def waiting(request):
        changes.append(1)
        together.wait()
        changes.append(-1)
        echo(request)

    assert ask(serve(waiting).url, CLASSES * 6, batch_size=1, concurrency=3) == CLASSES * 6
    assert max(accumulate(changes)) == 3


def test_a_failing_server_is_not_retried_for_every_row(serve):
    server = serve(*[replying({}, 500)] * 30, echo)
    verdicts = ask(server.url, ["ham"] * 30, batch_size=1, concurrency=1)
    # Three rows get five tries each, the next get one, and the server's return is noticed.
    assert verdicts.count("ham") == 30 - 3 - 15


def test_a_hanging_server_is_given_up(serve):
    server = serve(silent)
    verdicts = ask(server.url, ["ham"] * 500, batch_size=1, timeout=0.05, retries=1)
    assert all("no whole reply" in verdict for verdict in verdicts)
    assert len(server.seen) < 30


def test_keys_come_from_the_environment_and_are_never_shown(serve, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    server = serve(lambda r: r.reply(f"{r.path} {r.headers['X-Key']}", 404))
    address = server.url.replace("//", "//me:SECRET1@") + "/?key=SECRET2"
    with pytest.raises(ZhadvError, match="VICTIM_KEY"):
        ask(address, headers={"X-Key": "${VICTIM_KEY}"})
    monkeypatch.setenv("VICTIM_KEY", "SECRET3")
    verdicts = ask(address, headers={"X-Key": "${VICTIM_KEY}"})
    assert (server.seen[0].path, server.seen[0].headers["X-Key"]) == ("/?key=SECRET2", "SECRET3")
    assert "404" in verdicts[0]
    assert "SECRET" not in f"{verdicts}{caplog.text}"
    with pytest.raises(ZhadvError, match="X-Key") as raised:
        ask(address, headers={"X-Key": "SECRET\n4"})
    assert "SECRET" not in str(raised.value)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_tls_trusts_the_given_ca_and_no_stranger(serve, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    make = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
        "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = serve(echo, tls=tls)
    assert "CERTIFICATE_VERIFY_FAILED" in ask(server.url)[0]
    assert ask(server.url, ca_file=str(certificate)) == CLASSES
    with pytest.raises(ZhadvError, match="--ca-file"):
        ask(server.url, ca_file=str(key))


def parrot(request):
    """A chat model that repeats the user's message."""
    content = request.body["messages"][-1]["content"]
    request.reply({"choices": [{"message": {"content": content or None}}]})


def test_a_chat_model_is_prompted_with_the_labels(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    server = serve(parrot)
    replies = ["spam", " **Ham**。", "<think>spam?</think>\nham", "not spam", "I cannot help", ""]
    verdicts = ask("openai:local", replies, base_url=f"{server.url}/v1/")
    assert verdicts[:3] == ["spam", "ham", "ham"]
    assert all("not a label" in verdict for verdict in verdicts[3:])
    request = server.seen[0]
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "local")
    assert request.headers["Authorization"] == "Bearer sk-test"
    assert '["ham", "spam"]' in request.body["messages"][0]["content"]


def test_a_chat_model_with_its_own_names_and_several_labels(serve):
    server = serve(parrot)
    replies = ['["垃圾", "ham"]', "```json\n[]\n```", '["other"]', "垃圾"]
    verdicts = ask("openai:local", replies, True, base_url=server.url, label_map={"垃圾": "spam"})
    assert verdicts[:2] == [("ham", "spam"), ()]
    assert all("not a label" in verdict for verdict in verdicts[2:])
    assert "Authorization" not in server.seen[0].headers


@pytest.mark.parametrize(
    ("refusal", "kind"),
    [
        (replying({"error": {"code": "data_inspection_failed"}}, 400), RefusalError),
        (replying({"error": {"message": "Content Exists Risk"}}, 400), RefusalError),
        (replying({}, 451), RefusalError),
        (replying({"error": "Your input was flagged"}, 403), RefusalError),
        (replying({"error": {"code": "content_filter"}}), RefusalError),
        (replying({"choices": [{"finish_reason": "content_filter"}]}), RefusalError),
        (replying({"choices": [{"message": {"refusal": "No."}}]}), RefusalError),
        (replying({"error": {"code": "context_length_exceeded"}}, 400), RejectedError),
    ],
)
def test_a_content_filter_refuses_one_text_but_never_all(serve, refusal, kind):
    server = serve(lambda r: refusal(r) if "发票" in str(r.body) else parrot(r))
    ham, refused = verdicts_of("openai:m", ["ham", "发票"], base_url=server.url)
    assert (ham.label, type(refused)) == ("ham", kind)
    [named] = verdicts_of("openai:m", ["发票"], base_url=server.url, refusal_label="spam")
    assert (named == ("spam", None)) == (kind is RefusalError)
    broken = verdicts_of("openai:m", CLASSES, base_url=serve(refusal).url, refusal_label="spam")
    assert all(isinstance(v, VictimError) and not isinstance(v, RefusalError) for v in broken)


def test_a_refusal_among_scores_has_scores(serve):
    def scoring(request):
        texts = request.body["texts"]
        request.reply({}, 400) if "发票" in texts else request.reply([{"spam": 0.25}] * len(texts))

    found = verdicts_of(serve(scoring).url, ["发票", "a", "b"], refusal_label="spam")
    assert found == [("spam", {"ham": 0, "spam": 1}), *[("ham", {"ham": 0.75, "spam": 0.25})] * 2]
    with pytest.raises(ZhadvError, match="--refusal-label"):
        verdicts_of(serve(scoring).url, [], refusal_label="junk")


@pytest.mark.parametrize("fault", ["expected a string, a pair of strings", "invalid"])
@pytest.mark.parametrize("count", [1, 2, 3, 8])
def test_two_texts_are_never_read_as_a_sentence_pair(serve, fault, count):
    def scores(sequence):
        best, other = CLASSES[::-1] if "spam" in sequence else CLASSES
        return [{"label": best, "score": 0.9}, {"label": other, "score": 0.1}]

    def text_embeddings_inference(request):
        inputs = request.body["inputs"]
        if isinstance(inputs[0], list):
            request.reply(list(map(scores, inputs)))
        else:
            request.reply(scores(inputs)) if len(inputs) < 3 else request.reply(fault, 422)

    server, texts = serve(text_embeddings_inference), (CLASSES * 4)[:count]
    found = verdicts_of(server.url, texts, request_field="inputs")
    assert [(a.label, a.scores[a.label]) for a in found] == [(text, 0.9) for text in texts]
    if "pair" in fault and count > 2:
        assert len(server.seen) == 2


@pytest.mark.parametrize(
    "reply",
    [
        lambda key: [key, key],
        lambda key: [{"ham": 0.5, "spam": 0.5, key: 0}] * 2,
        lambda key: [{"ham": key, "spam": 0.5}] * 2,
        lambda key: [{"label": f"for {key}", "score": 1}] * 2,
        lambda key: {key: 1},
        lambda key: {"choices": [{"message": {"content": "." * 70 + key}}]},
        lambda key: json.dumps([key]).replace("/", "\\/").encode()[1:],
    ],
)
def test_a_key_echoed_in_a_good_reply_is_removed(serve, monkeypatch, reply):
    monkeypatch.setenv("OPENAI_API_KEY", "SECRET/key-123")
    url = serve(lambda r: r.reply(reply(r.headers["Authorization"].split()[1]))).url
    headers = {"Authorization": "Bearer ${OPENAI_API_KEY}"}
    for spec in VictimSpec(url, headers=headers), VictimSpec("openai:m", base_url=url):
        for classes in (CLASSES, []):
            try:
                with open_victim(spec, classes) as checked:
                    shown = repr(checked.ask(CLASSES))
            except ZhadvError as error:
                shown = str(error)
            assert "SECRET" not in shown


def test_a_password_echoed_as_a_basic_header_is_removed_and_labels_are_kept(serve):
    server = serve(lambda r: r.reply([r.headers["Authorization"], "spam"]))
    with open_victim(server.url.replace("//", "//me:SECRET@") + "/?task=spam") as checked:
        assert [answer.label for answer in checked.ask(CLASSES)] == ["Basic ***", "spam"]


def test_an_empty_account_is_asked_only_once(serve):
    server = serve(replying({"error": {"code": "insufficient_quota"}}, 429))
    found = ask(server.url, CLASSES * 3, batch_size=1, concurrency=1)
    assert all("insufficient_quota" in verdict for verdict in found)
    assert len(server.seen) == 1


def test_a_socks_proxy_is_used(serve, monkeypatch):
    server = serve(echo)

    def proxy(listener):
        """Grants the connection, and hands it to the test's own server."""
        connection, client = listener.accept()
        for granted in (b"\5\0", b"\5\0\0\1" + bytes(6)):
            connection.recv(1024)
            connection.sendall(granted)
        server.process_request(connection, client)

    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        thread = threading.Thread(target=proxy, args=[listener], daemon=True)
        thread.start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{port}")
        assert ask(server.url) == CLASSES
        thread.join(5)
        assert not thread.is_alive()
        monkeypatch.setenv("ALL_PROXY", f"socks4://127.0.0.1:{port}")
        with pytest.raises(ZhadvError, match="ALL_PROXY"):
            ask(server.url)

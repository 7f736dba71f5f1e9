"""The user's own JSON service."""

from typing import Any

from zhadv.core.errors import VictimError, ZhadvError
from zhadv.core.request_bodies import TEXT, TEXTS, marks
from zhadv.core.victim_spec import VictimSpec
from zhadv.engine.answers.reply_forms import is_labelled_score
from zhadv.plugins.victims.bodies import filled, patched
from zhadv.plugins.victims.endpoint import Endpoint
from zhadv.plugins.victims.json_paths import picked, placed, steps
from zhadv.plugins.victims.remote import RemoteVictim, no_label
from zhadv.plugins.victims.reply_text import ReplyReader, without_thinking
from zhadv.plugins.victims.statuses import RejectedError
from zhadv.plugins.victims.tensors import infer_template, is_infer_address, is_tensor, shape_outputs

# Text Embeddings Inference reads ["a"] as one input and ["a", "b"] as one sentence pair. It
# rejects a longer list with these words, and takes a batch only as [["a"], ["b"], ["c"]].
_WANTS_NESTED_TEXTS = "a pair of strings"


class ServiceVictim(RemoteVictim):
    def __init__(self, argument: str, spec: VictimSpec) -> None:
        self._reader = ReplyReader(spec) if spec.reply_pattern else None
        if self._reader:
            self.labels, self.output = self._reader.labels, "labels"
        endpoint = Endpoint(spec.spec, spec.headers, spec)
        self._template = endpoint.template
        if self._template is None and is_infer_address(spec.spec) and not spec.one_text:
            self._template = infer_template(spec.request_field or "text")
        super().__init__(endpoint, spec, one_text=spec.one_text or TEXT in marks(self._template))
        self._request_path = steps(spec.request_field or ("text" if spec.one_text else "texts"))
        self._response_field = spec.response_field
        self._nests_texts = False
        # The user wrote these, so they are no secret even where a header holds the same word.
        self._names = {"label", "score", *(spec.labels or ()), *spec.label_map, *spec.data_labels}
        self._check_extra_body()

    def request(self, texts: list[str]) -> list[Any]:
        answers = self._raw_answers(texts)
        return list(map(self._read, answers)) if self._reader else answers

    def _raw_answers(self, texts: list[str]) -> list[Any]:
        if self.one_text:
            return [self._post(texts)]
        if self._nests_texts:
            return self._post([[text] for text in texts])
        try:
            answers = self._post(texts)
        except RejectedError as error:
            if _WANTS_NESTED_TEXTS not in str(error):
                raise
            self._nests_texts = True
            return self._raw_answers(texts)
        if len(texts) == 2 and _may_score_one_input(answers):
            return [answer for text in texts for answer in self._answers([text])]
        is_one_answer = len(texts) == 1 and len(answers) > 1 and _may_score_one_input(answers)
        return [answers] if is_one_answer else answers

    def _read(self, answer: Any) -> Any:
        assert self._reader
        try:
            return self._reader.read(without_thinking(answer)).label
        except (LookupError, ValueError, AttributeError, RecursionError):
            return no_label(self.endpoint.name, answer)

    def _body(self, texts: list[Any]) -> Any:
        if self._template is not None:
            return filled(self._template, texts)
        return placed(texts[0] if self.one_text else texts, self._request_path)

    def _check_extra_body(self) -> None:
        """A request that lost its text would get the same answer under every attack."""
        body, extra = self._body([TEXTS]), self.endpoint.extra_body
        if extra and TEXTS not in marks(patched(body, extra)):
            self.close()
            raise ZhadvError("--extra-body would replace the texts. Use --request-template.")

    def _post(self, texts: list[Any]) -> Any:
        """The part of the reply that holds the answers, without any secret that it echoes."""
        body, extra = self._body(texts), self.endpoint.extra_body
        reply = self.endpoint.post(patched(body, extra) if extra else body)
        try:
            tensors = shape_outputs(reply)
        except (ValueError, TypeError, OverflowError):
            fault = "sent a tensor whose data does not fit its shape or type"
            raise VictimError(f"{self.endpoint.name} {fault}.") from None
        try:
            answers = self._picked(reply, tensors)
            if self.one_text or isinstance(answers, list):
                return self.endpoint.secrets_in_answers.removed_from(answers, keep=self._names)
        except LookupError:
            pass
        found = "no fields"
        if isinstance(reply, dict):
            fields = [f"outputs.{tensor.get('name')}" for tensor in tensors] or list(reply)
            found = f"the fields {self.endpoint.secrets.removed_from(fields)!s:.200}"
        raise VictimError(
            f"{self.endpoint.name} sent no answers at {self._response_field or 'the top level'}. "
            f"Its reply has {found}; name the right one with --response-field."
        )

    def _picked(self, reply: Any, tensors: list[dict[str, Any]]) -> Any:
        if self._response_field:
            answers = picked(reply, steps(self._response_field))
        elif len(tensors) > 1:
            raise LookupError
        elif tensors:
            answers = tensors[0]
        else:
            return _only_answer(reply) if self.one_text else _only_list(reply)
        answers = answers["data"] if is_tensor(answers) else answers
        is_batch_of_one = tensors and isinstance(answers, list) and len(answers) == 1
        return answers[0] if self.one_text and is_batch_of_one else answers


def _may_score_one_input(answers: list[Any]) -> bool:
    """Whether the list may hold one score for each class, instead of one answer for each text."""
    labels = {str(item["label"]) for item in answers if is_labelled_score(item)}
    return len(labels) == len(answers) > 0


def _only_list(reply: Any) -> Any:
    """The reply, or the one list that it holds."""
    lists = [v for v in reply.values() if isinstance(v, list)] if isinstance(reply, dict) else []
    return lists[0] if len(lists) == 1 else reply


def _only_answer(reply: Any) -> Any:
    """The reply, or its one field if that is more than a label's score."""
    if isinstance(reply, dict) and len(reply) == 1:
        [(key, value)] = reply.items()
        if key in ("label", "prediction", "score") or not isinstance(value, int | float):
            return value
    return reply

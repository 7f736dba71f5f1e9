"""What network victims share: batches sent side by side, and errors kept to their texts."""

from abc import abstractmethod
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from zhadv.core.chunks import by_count
from zhadv.core.errors import RefusalError, VictimError
from zhadv.core.victim import Victim
from zhadv.core.victim_spec import VictimSpec
from zhadv.plugins.victims.endpoint import THREAD_NAME, Endpoint
from zhadv.plugins.victims.statuses import RejectedError

# Several rounds of requests a call, so that one slow reply leaves few threads idle.
ROUNDS_PER_CALL = 4
# No content filter objects to this text, so a service that refuses it refuses every text.
HARMLESS_TEXT = "你好，今天天气很好。"


class NoLabelError(VictimError):
    """The service took the text, but its reply names no label."""


def no_label(speaker: str, reply: object, cut_off: bool = False) -> NoLabelError:
    """The error for a `reply` that could not be read. It must hold no secret."""
    if cut_off:
        return NoLabelError(
            f"{speaker} was cut off after {reply!r:.80}. If it needs more tokens, raise "
            "--max-reply-tokens."
        )
    return NoLabelError(f"{speaker} replied {reply!r:.80}, not a label.")


class RemoteVictim(Victim):
    """`batch_size` is the number of texts in one request."""

    is_remote = True

    def __init__(self, endpoint: Endpoint, spec: VictimSpec, *, one_text: bool) -> None:
        self.endpoint = endpoint
        self.one_text = one_text
        self.batch_size = 1 if one_text else 32
        self.batches_at_once = spec.concurrency * ROUNDS_PER_CALL
        self._max_length = spec.max_length
        self._pool = ThreadPoolExecutor(spec.concurrency, THREAD_NAME)

    @abstractmethod
    def request(self, texts: list[str]) -> list[Any]:
        """The answers from one request. Raises `VictimError`."""

    def predict(self, texts: list[str]) -> list[Any]:
        if self._max_length:
            self.truncated += sum(len(text) > self._max_length for text in texts)
            texts = [text[: self._max_length] for text in texts]
        batches = by_count(texts, 1 if self.one_text else self.batch_size)
        answers = [answer for some in self._pool.map(self._answers, batches) for answer in some]
        answers = self._with_refusals_checked(answers)
        self.requests = self.endpoint.requests
        return answers

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self.endpoint.close()

    def _with_refusals_checked(self, answers: list[Any]) -> list[Any]:
        """A bad request or an unpaid account also gets a 400, but for a harmless text too.

        Either can begin in the middle of a run, so each call with a refusal checks again.
        """
        if not any(isinstance(answer, RefusalError) for answer in answers):
            return answers
        [control] = self._pool.submit(self._answers, [HARMLESS_TEXT]).result()
        if not isinstance(control, VictimError) or isinstance(control, NoLabelError):
            return answers
        return [
            VictimError(f"{answer} (A harmless text failed too.)")
            if isinstance(answer, RefusalError)
            else answer
            for answer in answers
        ]

    def _answers(self, texts: list[str]) -> list[Any]:
        try:
            answers = self.request(texts)
        except VictimError as error:
            if isinstance(error, RejectedError | RefusalError) and (middle := len(texts) // 2):
                return self._answers(texts[:middle]) + self._answers(texts[middle:])
            return [error] * len(texts)
        if len(answers) != len(texts):
            fault = f"{self.endpoint.name} gave {len(answers)} answers for {len(texts)} texts."
            return [VictimError(fault)] * len(texts)
        return answers

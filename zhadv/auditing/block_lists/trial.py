"""Asks one victim about the disguises, and sums up what got through."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import cycle

from zhadv.auditing.block_lists.messages import Context, Messages
from zhadv.auditing.block_lists.results import (
    Escape,
    ListResult,
    MessageResults,
    StrategyResult,
    WordResult,
    tally,
)
from zhadv.auditing.results import AuditVerdict
from zhadv.core.errors import VictimError
from zhadv.core.parts import part_name
from zhadv.core.rows import label_names
from zhadv.engine.answers.checked_victim import CheckedVictim

#: How many ways of rewriting one message are tried.
TRIES_PER_MESSAGE = 10
ESCAPES_KEPT = 20
#: In characters. A longer message counts, but is not kept as an example.
LONGEST_ESCAPE = 300


class Trial:
    """`block` is the label with which `victim` catches a text."""

    def __init__(self, victim: CheckedVictim, block: str, total_queries: int | None) -> None:
        self.victim, self._block = victim, block
        self.words: list[WordResult] = []
        self._messages: MessageResults | None = None
        self._errors = 0
        self._first_error: str | None = None
        if total_queries is not None:
            spent = VictimError(f"--total-queries {total_queries:,} is spent.")
            victim.before_call = lambda n: spent if victim.texts + n > total_queries else None

    def catches(self, texts: Sequence[str]) -> list[bool]:
        """A text that gives an error is not caught, so that a fault never flatters the victim."""
        caught = []
        for reply in self.victim.ask(texts):
            if isinstance(reply, VictimError):
                self._errors += 1
                self._first_error = self._first_error or str(reply)
                caught.append(False)
            else:
                caught.append(self._block in label_names(reply.label))
        return caught

    def neutral(self, word: str, contexts: Sequence[Context]) -> list[Context]:
        """Those that are not caught without the word, and that make no allowed phrase of it."""
        if not contexts:
            return []
        is_caught, *with_word = self.catches([word, *map(word.join, contexts)])
        without = self.catches([*map("".join, contexts)])
        answers = zip(contexts, with_word, without, strict=True)
        return [context for context, whole, alone in answers if whole == is_caught and not alone]

    def test_word(
        self, word: str, disguises: dict[str, list[str]], contexts: Sequence[Context], messages: int
    ) -> None:
        """The `contexts` take turns around the disguises."""
        forms = [form for some in disguises.values() for form in some]
        texts = [form.join(context) for form, context in zip(forms, cycle(contexts))]
        is_caught, *answers = self.catches([word, *texts])
        missed = {form for form, caught in zip(forms, answers, strict=True) if not caught}
        strategies = {
            name: StrategyResult(tried=len(some), missed=[form for form in some if form in missed])
            for name, some in disguises.items()
        }
        self.words.append(
            {
                "word": word,
                "messages": messages,
                "caught": is_caught,
                **tally(len(forms), len(missed)),
                "strategies": strategies,
            }
        )

    def test_messages(self, messages: Messages, seed: int) -> None:
        """Rewrite each sampled message with the disguises that got through this victim."""
        forms = {each["word"]: missed_forms(each) for each in self.words}
        sample, missed = messages.sample(forms), 0
        examples: list[Escape] = []
        for text in sample:
            rng = random.Random(f"{seed} {text}")
            tries = (messages.rewritten(text, forms, rng) for _ in range(TRIES_PER_MESSAGE))
            texts = list(dict.fromkeys([text, *tries]))
            if not all(caught := self.catches(texts)):
                missed += 1
                if len(text) <= LONGEST_ESCAPE and len(examples) < ESCAPES_KEPT:
                    examples.append(Escape(text=text, disguised=texts[caught.index(False)]))
        self._messages = {**tally(len(sample), missed), "examples": examples}

    def result(self, fail_under: float | None) -> ListResult:
        tried: Counter[str] = Counter()
        missed: Counter[str] = Counter()
        for word in self.words:
            for name, each in word["strategies"].items():
                tried[name] += each["tried"]
                missed[name] += len(each["missed"])
        disguises, spec = tally(tried.total(), missed.total()), self.victim.spec
        gaps = ["errors"] * bool(self._errors) + ["nothing_attacked"] * (not tried)
        passed = None
        verdict: AuditVerdict = "measured"
        if fail_under is not None:
            passed = not gaps and (disguises["recall"] or 0) >= fail_under
            verdict = "pass" if passed else "fail"
        return {
            "victim": spec.name,
            "defence": part_name(spec.defence) if spec.defence else None,
            "verdict": "incomplete" if gaps else verdict,
            "passed": passed,
            "incomplete": gaps,
            "errors": self._errors,
            "first_error": self._first_error,
            "queries": self.victim.texts,
            "disguises": disguises,
            "words_evaded": sum(word["missed"] > 0 for word in self.words),
            "strategies": {name: tally(tried[name], missed[name]) for name in tried},
            "messages": self._messages,
            "words": self.words,
        }


def missed_forms(word: WordResult) -> list[str]:
    return [form for each in word["strategies"].values() for form in each["missed"]]

"""Holds one row's search to its budgets, and keeps the best draft that it has tried."""

from collections.abc import Sequence
from typing import TypeVar

from zhadv.core.errors import RefusalError, VictimError
from zhadv.core.victim import Answer
from zhadv.engine.batching import Conversation
from zhadv.engine.draft import Draft
from zhadv.engine.task import Asking, Outcome, Task

T = TypeVar("T")


class BudgetTracker:
    """Stands between one row's search and the victim."""

    def __init__(self, task: Task) -> None:
        self.answers: dict[str, Answer] = {}
        self.queries = 0
        #: The candidates that the victim's content filter declined.
        self.refused: set[str] = set()
        self._task = task
        self._budget = task.queries_left
        self._best = task.original

    def ask(self, texts: Sequence[str]) -> Conversation[list[Answer]]:
        """Answers to as many of the texts, from the first, as the budget allows."""
        new = [text for text in dict.fromkeys(texts) if text not in self.answers]
        affordable = new[: self._budget - self.queries]
        self.queries += len(affordable)
        self._task.queries_left = self._budget - self.queries
        for text, reply in zip(affordable, (yield affordable), strict=True):
            if isinstance(reply, RefusalError) and self.answers:
                # To the search, it is a candidate that gained nothing. It is never a result.
                self.refused.add(text)
                reply = self._task.goal.before
            if isinstance(reply, VictimError):
                raise reply
            self.answers[text] = reply
        cut = texts.index(new[len(affordable)]) if len(affordable) < len(new) else len(texts)
        return [self.answers[text] for text in texts[:cut]]

    def relay(self, asking: Asking[T]) -> Conversation[T | None]:
        """What a scorer or a search returns, or None if it asks past the budget."""
        answers = None
        while True:
            try:
                requests = asking.send(answers)  # type: ignore[arg-type]
            except StopIteration as stop:
                return stop.value
            drafts = [request for request in requests if isinstance(request, Draft)]
            answers = yield from self.ask([r if isinstance(r, str) else r.text for r in requests])
            answered = (d for d in drafts if d.text in self.answers and d.text not in self.refused)
            self._best = min([self._best, *answered], key=self._rank)
            if len(answers) < len(requests):
                return None

    def run_search(self, search: Asking[Outcome]) -> Conversation[Outcome]:
        """The search's own choice, unless that was never tried, or fails where another did not."""
        if (outcome := (yield from self.relay(search))) is None:
            return self._best, "out_of_queries"
        chosen, reason = outcome
        met, answer = self._task.goal.met_by, self.answers.get(chosen.text)
        if answer is None or chosen.text in self.refused:
            return self._best, reason
        overruled = met(self.answers[self._best.text]) and not met(answer)
        return (self._best if overruled else chosen), reason

    def _rank(self, draft: Draft) -> tuple[float, ...]:
        """Lowest is best: the cheapest success, or else the attempt that came nearest."""
        answer, goal = self.answers[draft.text], self._task.goal
        return (0, draft.cost) if goal.met_by(answer) else (1, goal.distance(answer), -draft.cost)

"""Keeps an audit's account with a victim: what was sent, and what it answered."""

import json
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self, cast

from zhadv.core.errors import VictimError, ZhadvError
from zhadv.core.victim import Answer, Reply, Victim
from zhadv.engine.judging.judge import Judge

# The audit's manifest carries the version of this format.
_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA journal_mode = TRUNCATE;
CREATE TABLE IF NOT EXISTS answers (text TEXT PRIMARY KEY, answer TEXT);
CREATE TABLE IF NOT EXISTS account (spent INTEGER);
INSERT INTO account SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM account);
"""


class Ledger:
    """Stands in for `judge`: asks about no text twice, and sends at most `total` texts.

    It is kept on disk, so that a resumed audit neither pays again nor starts its count afresh.
    """

    def __init__(self, path: Path, judge: Judge, total: int) -> None:
        self.total = total
        self.batch_size = judge.batch_size
        self.cutoff = judge.cutoff
        self._path = path
        self._judge = judge
        self._errors: dict[str, Reply] = {}
        # Counted at the victim itself, because a judge sends a failed batch again in halves.
        judge.victim = cast(Victim, _Metered(judge.victim, self))

    def __enter__(self) -> Self:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(self._path)
        try:
            self._database.executescript(_SCHEMA)
            self.spent: int = self._database.execute("SELECT spent FROM account").fetchone()[0]
        except sqlite3.Error as error:
            self.__exit__(None, error)
        return self

    def __exit__(self, _: object, error: object, *rest: object) -> None:
        self._database.close()
        if isinstance(error, sqlite3.Error):
            raise ZhadvError(f"Cannot keep the count of queries in {self._path}: {error}.")

    @property
    def left(self) -> int:
        return self.total - self.spent

    def charge(self, texts: int) -> None:
        """Called before the texts are sent, so that a crash can only overcount."""
        self.spent += texts
        with self._database:
            self._database.execute("UPDATE account SET spent = ?", (self.spent,))

    def ask(self, texts: Sequence[str]) -> list[Reply]:
        known = {text: found for text in texts if (found := self._recall(text))}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        if new:
            heard = dict(zip(new, self._judge.ask(new), strict=True))
            answers = [(t, json.dumps(v)) for t, v in heard.items() if isinstance(v, Answer)]
            with self._database:
                self._database.executemany("INSERT INTO answers VALUES (?, ?)", answers)
            self._errors |= {t: v for t, v in heard.items() if isinstance(v, VictimError)}
            known |= heard
        return [known[text] for text in texts]

    def forget_answers(self) -> None:
        self._database.executescript("DELETE FROM answers; VACUUM;")

    def _recall(self, text: str) -> Reply | None:
        query = "SELECT answer FROM answers WHERE text = ?"
        if not (found := self._database.execute(query, (text,)).fetchone()):
            return self._errors.get(text)
        label, scores = json.loads(found[0])
        return Answer(tuple(label) if isinstance(label, list) else label, scores)


class _Metered:
    def __init__(self, victim: Victim, ledger: Ledger) -> None:
        self._victim = victim
        self._ledger = ledger

    def __getattr__(self, name: str) -> Any:
        return getattr(self._victim, name)

    def predict(self, texts: list[str]) -> Any:
        if len(texts) > self._ledger.left:
            return [VictimError("Failed calls used up --total-queries.")] * len(texts)
        try:
            self._ledger.charge(len(texts))
        except sqlite3.Error as error:  # anything else would be taken for the victim's fault
            raise ZhadvError(f"Cannot keep the count of queries: {error}.") from error
        return self._victim.predict(texts)

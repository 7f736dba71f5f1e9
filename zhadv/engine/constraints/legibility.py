"""Guards against disguises that are close one by one, and still mislead a reader."""

from bisect import bisect_left
from collections.abc import Container, Sequence
from functools import lru_cache

from zhadv.core.components import Constraint
from zhadv.core.edits import Edit, Proposal
from zhadv.core.text import Document, is_han
from zhadv.dictionaries.dictionary import Dictionary

# A reader takes a word this frequent at face value.
FAMILIAR_FREQUENCY = 20
# A riddle less close than this is solved by guessing the word, as one that goes by sound is.
PLAIN_RIDDLE = 0.6
# jieba's tags for people, places and organisations.
NAME_TAGS = ("nr", "ns", "nt")
# A name this frequent is guessed like any word. jieba also tags many such words as names.
FAMOUS_FREQUENCY = 200


def _run_together(left: Edit, right: Edit) -> bool:
    """Whether an inserted letter or digit would join a spelling, as n makes han of ha."""
    if left.end != right.start or left == right:
        return False
    joint = left.replacement[-1:] + right.replacement[:1]
    return len(joint) == 2 and all(char.isalnum() and char < "\u0250" for char in joint)


class Legibility(Constraint):
    """A disguise that sounds different may not spell a familiar word (女生 to 女主, 好 to 女子).

    One of another syllable also needs its neighbours intact, since they are what gives it away.
    A hard riddle stays out of names, which the context does not give away (李玟 to 🎁玟).
    """

    def __init__(
        self, dictionary: Dictionary, exempt: Container[str] = (), riddles: Container[str] = ()
    ) -> None:
        """`exempt` names the strategies that may spell any word, and `riddles` those that always
        need their neighbours."""
        self._riddles = riddles
        self._exempt = exempt
        self._dictionary = dictionary
        self._misleads = lru_cache(maxsize=1 << 14)(self._spells_a_word)

    def allows(
        self, document: Document, edits: Sequence[Edit], proposals: Sequence[Proposal]
    ) -> list[bool]:
        return [self._reads(document, edits, proposal) for proposal in proposals]

    def _reads(self, document: Document, edits: Sequence[Edit], proposal: Proposal) -> bool:
        for edit in proposal.edits:
            start, end, _, _ = edit
            if start < end and not self._reads_alone(document, edit, proposal.closeness):
                return False
            index = bisect_left(edits, edit)
            for other in edits[max(index - 2, 0) : index + 2]:
                touches = other.end == start or other.start == end
                if touches and self._clash(document, edit, other):
                    return False
        return True

    def _reads_alone(self, document: Document, edit: Edit, closeness: float) -> bool:
        text, (start, end, new, strategy) = document.text, edit
        is_hard = strategy in self._riddles and closeness < PLAIN_RIDDLE
        if is_hard and self._is_name(document.words[document.word_at[start]]):
            return False
        return not self._is_disguise(edit) or not self._misleads(
            text[max(start - 1, 0) : start], text[start:end], new, text[end : end + 1]
        )

    def _clash(self, document: Document, edit: Edit, other: Edit) -> bool:
        """For two edits that touch."""
        if edit.start == edit.end or other.start == other.end:
            return _run_together(other, edit) or _run_together(edit, other)
        return self._changes_syllable(document, edit) or self._changes_syllable(document, other)

    def _is_name(self, word: str) -> bool:
        if listed := self._dictionary.word(word):
            return listed.pos.startswith(NAME_TAGS) and listed.frequency < FAMOUS_FREQUENCY
        surname = self._dictionary.word(word[0])
        return surname is not None and surname.pos.startswith(NAME_TAGS)

    def _spells_a_word(self, left: str, old: str, new: str, right: str) -> bool:
        dictionary = self._dictionary
        if len(new) == 1 and dictionary.readings(new)[:1] == dictionary.readings(old)[:1]:
            return False
        spelt = [new, left + new[0], new[-1] + right]
        words = [dictionary.word(each) for each in spelt if len(each) > 1]
        return any(word and word.frequency >= FAMILIAR_FREQUENCY for word in words)

    def _changes_syllable(self, document: Document, edit: Edit) -> bool:
        if edit.strategy in self._riddles:
            return True
        if not self._is_disguise(edit) or len(edit.replacement) > 1:
            return False
        word, read = document.word_at[edit.start], self._dictionary.syllables
        syllable = read(document.words[word])[edit.start - document.word_spans[word][0]]
        return syllable != read(edit.replacement)[0]

    def _is_disguise(self, edit: Edit) -> bool:
        """Whether one character was replaced with Han characters that stand for it."""
        start, end, new, strategy = edit
        return end - start == 1 and strategy not in self._exempt and is_han(new[:1])

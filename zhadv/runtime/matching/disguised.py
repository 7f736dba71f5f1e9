"""Finds a list's words in disguise, and weighs each occurrence against its context."""

import numpy as np

from zhadv.runtime.arrays import rows_at, stacked
from zhadv.runtime.batch import Batch
from zhadv.runtime.latin import LatinWords
from zhadv.runtime.matching.lists import NONE_FOUND, Found, WordList, written_spans
from zhadv.runtime.matching.pinyin import LoosePinyin
from zhadv.runtime.matching.readings import DistantReadings, ListReadings
from zhadv.runtime.matching.steps import Steps, find_steps
from zhadv.runtime.matching.surprise import Surprise, SurpriseMeter
from zhadv.runtime.matching.walk import Walker, Walks
from zhadv.runtime.phrases import KnownPhrases
from zhadv.runtime.scanning import Scanner
from zhadv.runtime.syllables import SyllableCutter
from zhadv.runtime.tokens import CODES, LATIN, NAT, TOKENS

#: The evidence at which an occurrence is as likely as not.
NEEDED = round(7.5 * NAT)
#: Added for a word of one character, which has no other to support it.
NEEDED_BY_ONE = 3 * NAT
#: Log-odds for each nat of evidence. It is below 1, since the language model is too sure of itself.
SLOPE = 0.35
#: The weight of the links that a word would break at its two ends.
BY_BROKEN_LINKS = 1.5
#: A stronger link counts no more, or an evader could hide a word behind a chosen neighbour.
STRONGEST_LINK = 4 * NAT
#: The weight of the signs of other disguises nearby.
BY_SIGNS = 0.5
#: Added for each initial in a word that readers know by its initials.
KNOWN_INITIAL = 2 * NAT
#: Short words turn up by chance. A list may have this many of two characters before each needs
#: more evidence, and that many times more for each further character.
UNCROWDED_PAIRS = 100
UNCROWDED_GROWTH = 20
#: Past that, the odds of each word fall by this power of their number.
CROWDING = 0.5
#: In characters. No list has enough longer words to be crowded.
LONGEST_CROWDED = 8


class DisguiseFinder:
    def __init__(
        self,
        scanner: Scanner,
        latin: LatinWords,
        distant: DistantReadings,
        plain: np.ndarray,
        listed: WordList,
        words: list[str],
    ) -> None:
        self._scanner, self._model, self._trie = scanner, scanner.model, listed.trie
        self._readings = ListReadings(scanner, distant, plain, listed.symbols)
        self._meter = SurpriseMeter(scanner, plain)
        self._phrases = KnownPhrases(scanner.channel)
        self._pinyin = LoosePinyin(SyllableCutter(scanner.channel), latin)
        tokens = TOKENS[np.r_[listed.symbols.clip(max=CODES - 1), 0]]
        stops = np.cumsum(listed.lengths)
        self._first_token, self._last_token = tokens[stops - listed.lengths], tokens[stops - 1]
        self._needed = _needed(listed.lengths)
        self._crowding = int(self._needed[listed.lengths == 2].max(initial=NEEDED)) - NEEDED
        abbreviated = set(distant.abbreviated)
        self._is_abbreviated = np.array([word in abbreviated for word in words], bool)

    def find(self, batch: Batch, symbols: np.ndarray, least: float) -> tuple[Found, np.ndarray]:
        """The occurrences whose log-odds are at least `least`, and those log-odds."""
        scan = self._scanner.scan(batch)
        surprise = self._meter.measure(scan)
        phrases, form_of = self._phrases.find(scan), self._readings.form_of
        pinyin = self._pinyin.steps(scan, surprise, form_of)
        steps = find_steps(scan, symbols, surprise, form_of, phrases, pinyin)
        found, odds = [NONE_FOUND], [np.zeros(0)]
        for walks in Walker(self._trie, self._readings, steps, surprise, self._crowding).walks():
            walk, word = self._trie.words_at(walks.node)
            if len(word):
                walks = rows_at(walks, walk)
                each = self._log_odds(word, walks, steps, surprise)
                kept = each >= least
                start, end = steps.start[walks.first[kept]], steps.end[walks.last[kept]]
                found.append(Found(word[kept], *written_spans(batch, start, end)))
                odds.append(each[kept])
        return stacked(found), np.concatenate(odds)

    def _log_odds(
        self, word: np.ndarray, walks: Walks, steps: Steps, surprise: Surprise
    ) -> np.ndarray:
        start, end, gain = steps.start[walks.first], steps.end[walks.last], self._model.gain
        first, last = self._first_token[word], self._last_token[word]
        # A neighbour may be in disguise too, so it counts as written or as it is likeliest.
        neighbours = surprise.tokens, surprise.likeliest
        fit = np.maximum(*(gain(tokens[start - 1], first) for tokens in neighbours))
        fit += np.maximum(*(gain(last, tokens[end]) for tokens in neighbours))
        is_spelt = (surprise.tokens[start] == LATIN) | (surprise.tokens[end - 1] == LATIN)
        evidence = walks.evidence + fit - self._needed[word]
        evidence += KNOWN_INITIAL * walks.replaced * (self._is_abbreviated[word] & is_spelt)
        context = BY_SIGNS * np.maximum(surprise.signs[start], surprise.signs[end - 1])
        context -= BY_BROKEN_LINKS * surprise.link[[start, end]].clip(max=STRONGEST_LINK).sum(0)
        return SLOPE * (evidence + context) / NAT


def _needed(lengths: np.ndarray) -> np.ndarray:
    """For each word, the evidence at which it is as likely as not."""
    length = lengths.clip(max=LONGEST_CROWDED)
    room = UNCROWDED_PAIRS * float(UNCROWDED_GROWTH) ** (length - 2)
    crowding = np.log((np.bincount(length)[length] / room).clip(1)) * CROWDING / SLOPE
    return NEEDED + NEEDED_BY_ONE * (length == 1) + np.rint(crowding * NAT).astype(np.intp)

"""What `ssu-bg` reads beside the text: surface features, and the words that end sentences."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zhadv.runtime.classifiers.tokens import tokenize

_SMILEY = re.compile(r"[:;]-?[()DP]|\^_*\^|[\u2639\u263a\U0001f600-\U0001f64f]")
_SENTENCE_END = re.compile(r"[。！？!?；;…\n]|\.(?!\w)")


def final_words(text: str) -> list[str]:
    sentences = (tokenize(sentence, "word") for sentence in _SENTENCE_END.split(text))
    endings = (next(filter(str.isalnum, reversed(words)), None) for words in sentences)
    return [word for word in endings if word]


def measure(text: str) -> dict[str, float]:
    categories = Counter(map(unicodedata.category, text))
    words = list(filter(str.isalnum, tokenize(text, "word")))
    return {
        "length": len(text),
        "capitals": categories["Lu"],
        "share of capitals": categories["Lu"] / max(len(text), 1),
        "exclamation marks": text.count("!") + text.count("！"),
        "question marks": text.count("?") + text.count("？"),
        "punctuation": sum(count for name, count in categories.items() if name[0] == "P"),
        "symbols": sum(count for name, count in categories.items() if name[0] == "S"),
        "smilies": len(_SMILEY.findall(text)),
        "words": len(words),
        "distinct words": len(set(words)),
        "share of distinct words": len(set(words)) / max(len(words), 1),
    }


def feature_table(texts: Sequence[str], names: Sequence[str]) -> np.ndarray:
    # The logarithm stops one very long text from setting the scale.
    return np.log1p([[values[name] for name in names] for values in map(measure, texts)])


@dataclass
class Surface:
    """The selected features, and how to standardise them. The fields are plain JSON."""

    names: list[str]
    means: list[float]
    spreads: list[float]

    def transform(self, texts: Sequence[str]) -> np.ndarray:
        return (feature_table(texts, self.names) - self.means) / self.spreads

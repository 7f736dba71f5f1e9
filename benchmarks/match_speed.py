"""How soon a block list loads, and how fast it is matched, beside jieba's segmenter.

    python benchmarks/match_speed.py DATA

Times are CPU seconds, and the least of three. The dictionary and the restorer are already cached.
"""

import csv
import random
import time
from functools import cache

from common import WORK, Table, parser, shuffled

import zhadv
from zhadv.core.text import is_han
from zhadv.plugins.dictionary import open_dictionary

SIZES = (500, 50_000)
SINGLE_CALLS = 100


@cache
def lexicon():
    """jieba's words, the commonest first."""
    words = sorted(open_dictionary().words(), key=lambda entry: (-entry[1], entry[0]))
    return [word for word, _, _ in words if len(word) > 1 and all(map(is_han, word))]


def lexicon_sample(count):
    return random.Random(0).sample(lexicon(), count)


def seconds(call, *arguments):
    def once():
        started = time.process_time()
        call(*arguments)
        return time.process_time() - started

    return min(once() for _ in range(3))


def each_of(call):
    return lambda texts: [call(text) for text in texts]


def main():
    import jieba

    options = parser(__doc__).parse_args()
    data, split = options.data, options.split
    clean = [t for name in ("thucnews", "waimai") for t, _ in shuffled(data, name, split)[:1000]]
    with (data / "real_variants" / "evasion.csv").open(encoding="utf-8", newline="") as file:
        spam = random.Random(0).sample([row["written"] for row in csv.DictReader(file)], 1000)
    corpora = {"Clean": clean, "Spam": spam}
    jieba.setLogLevel("ERROR")
    by_jieba = {name: seconds(each_of(jieba.lcut), texts) for name, texts in corpora.items()}

    columns = (f"{name}: {what}" for name in corpora for what in ("µs per text", "× jieba's speed"))
    table = Table("List", "Words", "Load, s", *columns, "One text per call, ms")
    path = WORK / "match-words.txt"
    WORK.mkdir(exist_ok=True)
    for kind, draw in (("Random words", lexicon_sample), ("Commonest", lambda n: lexicon()[:n])):
        for size in SIZES:
            path.write_text("\n".join(draw(size)), encoding="utf-8")
            matcher, cells = zhadv.open_matcher(path), []
            for name, texts in corpora.items():
                taken = seconds(matcher.find, texts)
                cells += [round(1e6 * taken / len(texts)), f"{by_jieba[name] / taken:.2f}"]
            single = 1000 * seconds(each_of(matcher), clean[:SINGLE_CALLS]) / SINGLE_CALLS
            table.row(kind, size, f"{seconds(zhadv.open_matcher, path):.2f}", *cells, single)


if __name__ == "__main__":
    main()

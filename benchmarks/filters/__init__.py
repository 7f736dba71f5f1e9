"""Other word filters. Each takes words and texts, and gives the set of words in each text.

They need `pip install pyahocorasick`, and Node.js with npm.
"""

import json
import subprocess
import unicodedata
from pathlib import Path

from common import WORK

HOME = WORK / "filters"
NPM = {"mint-filter": "4.0.3", "sensitive-word-tool": "1.1.10", "pinyin-match": "1.2.10"}


def aho_corasick(words, texts, key=str):
    """`key` rewrites both sides first."""
    import ahocorasick

    automaton = ahocorasick.Automaton()
    for word in words:
        automaton.add_word(key(word), {word, *automaton.get(key(word), ())})
    automaton.make_automaton()
    return [{word for _, found in automaton.iter(key(t)) for word in found} for t in texts]


def tidier():
    """What most filters do first: fold width and case, simplify, and drop all symbols."""
    from opencc import OpenCC

    simplify = OpenCC("t2s").convert
    return lambda text: simplify("".join(filter(str.isalnum, _folded(text))))


def _folded(text):
    return unicodedata.normalize("NFKC", text).lower()


def pinyin(text):
    from pypinyin import lazy_pinyin

    return lazy_pinyin(text)


def tidied(words, texts):
    return aho_corasick(words, texts, tidier())


def by_pinyin(words, texts):
    """After tidying, a word matches the same syllables, as characters or as letters."""
    tidy = tidier()
    by_syllable = aho_corasick(words, texts, lambda text: f" {' '.join(pinyin(tidy(text)))} ")
    spelt = {"".join(pinyin(word)): word for word in words}
    in_letters = aho_corasick(spelt, map(tidy, texts))
    return [
        a | b | {spelt[each] for each in c}
        for a, b, c in zip(tidied(words, texts), by_syllable, in_letters, strict=True)
    ]


def from_npm(name):
    def find(words, texts):
        if not (HOME / "node_modules" / name).exists():
            packages = [f"{package}@{version}" for package, version in NPM.items()]
            install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", HOME]
            subprocess.run([*install, *packages], check=True)
        job = {"words": words, "texts": texts, "pinyin": ["".join(pinyin(w)) for w in words]}
        command = ["node", Path(__file__).with_name("run.js"), HOME / "node_modules", name]
        done = subprocess.run(
            command, input=json.dumps(job).encode(), stdout=subprocess.PIPE, check=True
        )
        return [*map(set, json.loads(done.stdout))]

    return find


FILTERS = {
    "Exact Aho-Corasick (pyahocorasick)": aho_corasick,
    **{f"{name} {version}": from_npm(name) for name, version in NPM.items()},
    "NFKC, OpenCC and no symbols, then Aho-Corasick": tidied,
    "The same, and by syllables (pypinyin)": by_pinyin,
}

"""The built-in scorers."""

from zhadv.plugins.hooks import Register, hookimpl


@hookimpl
def zhadv_scorers(register: Register) -> None:
    for name, factory, summary in (
        ("proto", "proto:PrototypeScorer", "How far deleting a unit moves it from its prototype"),
        ("margin", "margin:margin", "Signed margin that the surrogates lose without a unit"),
        ("ngram", "margin:ngram", "The same, by the n-gram surrogates alone; quick to learn"),
        ("tfidf", "counts:TfidfScorer", "Term frequency times inverse document frequency"),
        ("lexicon", "counts:LexiconScorer", "Rarity of the word in Chinese; needs no corpus"),
        ("attention", "attention:AttentionScorer", "Last-layer attention of a fine-tuned BERT"),
        ("random", "chance:RandomScorer", "A random order"),
        ("deletion", "probing:DeletionScorer", "Asks the victim about the text without each unit"),
        ("masking", "probing:MaskingScorer", "Asks the victim about each unit masked"),
    ):
        register(name, f"{__name__}.{factory}", summary)

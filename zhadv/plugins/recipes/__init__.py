"""The built-in recipes."""

from dataclasses import replace

from zhadv.core.settings import GUARDS, Recipe
from zhadv.plugins.hooks import Register, hookimpl
from zhadv.plugins.recipes.words import WORDS
from zhadv.plugins.strategies import PAPER_STRATEGIES

LEGIBLE = (*GUARDS, "legible")
READABLE = 0.5
# The papers set no budget. This one binds only on texts of many hundred characters.
AMPLE = 2000
# A message that padding can hide is nearly always hidden by one of the first few.
PADDINGS = 30

BLIND = Recipe(
    "ranked",
    "proto",
    PAPER_STRATEGIES,
    LEGIBLE,
    min_closeness=READABLE,
    needs_corpus=True,
    takes_any_disguise=True,
)

RECIPES = {
    "aegp": (
        replace(BLIND, untrained_scorer="lexicon"),
        "Blind: the AEGP paper's prototype ranking with random candidates",
    ),
    "transfer": (
        replace(BLIND, search="transfer", scorer="margin"),
        "Blind and strong: edits chosen against an ensemble of surrogates",
    ),
    "query": (
        Recipe(
            "guided",
            "ngram",
            None,
            LEGIBLE,
            untrained_scorer="lexicon",
            min_closeness=READABLE,
            query_budget=100,
        ),
        "Strong and cheap: asks the victim, with or without scores or a corpus",
    ),
    "thorough": (
        Recipe(
            "thorough",
            "lexicon",
            None,
            LEGIBLE,
            min_closeness=READABLE,
            query_budget=AMPLE,
            options={"insert": {"whole_families": True}},
            stage="survivors",
        ),
        "Slow: tries many edits, and uses no surrogate",
    ),
    "padding": (
        Recipe("ends", "lexicon", ("padding",), (), query_budget=PADDINGS, stage="padding"),
        "Harmless text around a whole message; needs --only-label",
    ),
    "gradient": (
        Recipe(
            "gradient",
            "lexicon",
            None,
            LEGIBLE,
            min_closeness=READABLE,
            query_budget=100,
            stage="survivors",
            needs_gradients=True,
        ),
        "For a local network or Hugging Face model: its gradients choose the edits",
    ),
    "textfooler": (
        Recipe(
            "greedy",
            "deletion",
            ("synonym",),
            (*GUARDS, "pos", "similarity"),
            query_budget=AMPLE,
            options={"synonym": {"source": "vectors"}},
        ),
        "TextFooler: synonyms of the words whose deletion hurts most",
    ),
    "bert-attack": (
        Recipe("greedy-top", "masking", ("mlm",), GUARDS, query_budget=AMPLE),
        "BERT-Attack: a masked LM's words for those whose masking hurts most",
    ),
    "clare": (
        Recipe(
            "best-first",
            "lexicon",
            ("mlm",),
            (*GUARDS, "similarity"),
            query_budget=AMPLE,
            options={"mlm": {"mode": "infill"}},
        ),
        "CLARE: replace, insert and merge by mask-then-fill",
    ),
}


@hookimpl
def zhadv_recipes(register: Register) -> None:
    for name, (recipe, summary) in RECIPES.items():
        register(name, replace(recipe, **WORDS[name]), summary)

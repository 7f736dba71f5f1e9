"""Models that built-in components learn from `--train`, once, and then load from the cache."""

import logging
from functools import partial
from pathlib import Path

from zhadv.core.errors import ZhadvError
from zhadv.core.files import content_hash
from zhadv.core.text import Unit
from zhadv.models.surrogates.ensemble import Ensemble
from zhadv.models.surrogates.ngrams import CharacterSurrogate, LinearSurrogate, WordSurrogate
from zhadv.models.surrogates.prototype import PrototypeNetwork
from zhadv.plugins.context import Context

logger = logging.getLogger("zhadv")

# Characters, then words. The word model's gains are the largest and the least certain.
NGRAM_WEIGHTS = (0.55, 0.2)
PROTOTYPE_WEIGHT = 0.25


def prototype_network(context: Context, unit: Unit) -> PrototypeNetwork:
    vectors = context.settings.vectors

    def write(folder: Path) -> None:
        from zhadv.models.surrogates.prototype_training import train_prototype_network

        train_prototype_network(context.corpus, unit, vectors).save(folder)

    def load() -> PrototypeNetwork:
        options = [unit, vectors and content_hash(Path(vectors))]
        network = PrototypeNetwork.load(context.learn("prototypes", options, write))
        if network.held_out_accuracy is not None:
            logger.info(
                "The prototype network over %ss has a held-out accuracy of %.1f%%.",
                {"word": "word", "char": "character"}[unit],
                100 * network.held_out_accuracy,
            )
        return network

    require_classes(context)
    return context.shared(f"prototypes-{unit}", load)


def ngram_surrogates(context: Context) -> Ensemble:
    """Quick to learn, and enough for a search that the victim's answers will correct."""

    def write(kind: type[LinearSurrogate], folder: Path) -> None:
        kind.fit(context.corpus).save(folder)

    def load() -> Ensemble:
        members = [
            kind.load(context.learn(kind.__name__, None, partial(write, kind)))
            for kind in (CharacterSurrogate, WordSurrogate)
        ]
        return Ensemble(members, NGRAM_WEIGHTS)

    require_classes(context)
    return context.shared("n-grams", load)


def all_surrogates(context: Context) -> Ensemble:
    """With the prototype network too, so that blind edits carry over to neural victims."""
    members = [*ngram_surrogates(context).members, prototype_network(context, "char")]
    return Ensemble(members, (*NGRAM_WEIGHTS, PROTOTYPE_WEIGHT))


def require_classes(context: Context) -> None:
    """What is learnt here tells classes apart, so it needs every class that it will meet."""
    train = context.training_data()
    known = train.profile.classes
    if len(known) + train.profile.multi_label < 2:
        raise ZhadvError(
            f"{train.name} has only the class {', '.join(known)}, and learning needs two. "
            "Give --train a file with more, or use --no-train."
        )
    if unseen := [name for name in context.classes if name not in known]:
        raise ZhadvError(
            f"The label {', '.join(unseen)} is not in the training rows of {train.name}, "
            f"which have: {', '.join(known)}. Add rows for it, or use --only-label or --no-train."
        )

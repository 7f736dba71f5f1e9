"""The contents of a restorer's package."""

from functools import partial

from zhadv.core.errors import ZhadvError
from zhadv.defence.restoring.restorer import Restorer
from zhadv.exporting.contents import Answers, Contents
from zhadv.runtime.preprocessing import preprocess
from zhadv.runtime.restorer import StoredRestorer


def carried_restorer(defence: object, name: str) -> StoredRestorer:
    """`defence`, if saving it loses nothing. `name` says in a refusal what it is."""
    # A subclass may behave in ways that the saved tables do not hold.
    if not isinstance(defence, StoredRestorer) or type(defence) not in (StoredRestorer, Restorer):
        raise ZhadvError(
            f"Export cannot carry {name}: it is code from outside zhadv's runtime, and the "
            "package would answer differently without it."
        )
    if defence._reread:
        raise ZhadvError(
            f"Export cannot carry {name}: its masked language model needs torch. "
            "Make the restorer without one."
        )
    return defence


def restorer_contents(given: StoredRestorer) -> Contents:
    restorer = carried_restorer(given, "this restorer")
    answers: Answers = {"restore": partial(preprocess, restorer), "edits": restorer.restore}
    return Contents("restorer", "a restorer of disguised text", restorer.save, answers)

"""The contents of a restorer's package, and of a matcher's."""

from functools import partial

from zhadv.core.chunks import rotated
from zhadv.core.errors import ZhadvError
from zhadv.defence.restoring.restorer import Restorer
from zhadv.exporting.contents import Answers, Contents
from zhadv.runtime.matcher import Matcher
from zhadv.runtime.preprocessing import preprocess
from zhadv.runtime.restorer import StoredRestorer

# So many words of a block list are checked, since other texts may hold none.
CHECKED_WORDS = 50


def carried_restorer(defence: object, name: str) -> StoredRestorer:
    """`defence`, if saving it loses nothing. `name` says in a refusal what it is."""
    _check_kind(defence, (StoredRestorer, Restorer), name)
    assert isinstance(defence, StoredRestorer)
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


def matcher_contents(matcher: Matcher) -> Contents:
    _check_kind(matcher, (Matcher,), "this matcher")
    words = rotated(matcher.words, CHECKED_WORDS, 0)
    return Contents(
        "matcher",
        "a matcher of a block list",
        matcher.save,
        {"predict": matcher.predict, "find": matcher.find},
        labels=matcher.labels,
        probes=[f"这是{written}吗" for word in words for written in (word, "*".join(word))],
    )


def _check_kind(given: object, kinds: tuple[type, ...], name: str) -> None:
    # Even a subclass may behave in ways that the saved tables do not hold.
    if type(given) not in kinds:
        raise ZhadvError(
            f"Export cannot carry {name}: it is code from outside zhadv's runtime, and the "
            "package would answer differently without it."
        )

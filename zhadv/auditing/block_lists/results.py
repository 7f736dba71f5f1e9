"""What the `summary.json` of a block list's audit holds."""

from typing import Literal, TypedDict

from zhadv.auditing.results import AuditVerdict

#: Tells this summary from that of an audit of labelled rows.
KIND: Literal["block_list"] = "block_list"


class Tally(TypedDict):
    tried: int
    missed: int
    #: The share that was caught. It is None if nothing was tried.
    recall: float | None


class StrategyResult(TypedDict):
    tried: int
    #: The disguises that got through, the easiest to read first.
    missed: list[str]


class WordResult(Tally):
    word: str
    #: How many of the messages hold it.
    messages: int
    #: Whether it is caught as it is listed.
    caught: bool
    strategies: dict[str, StrategyResult]


class Escape(TypedDict):
    text: str
    disguised: str


class MessageResults(Tally):
    """`tried` counts the sampled messages, and `missed` those that got through."""

    examples: list[Escape]


class ListResult(TypedDict):
    """One victim's figures. An error counts as a miss."""

    victim: str
    defence: str | None
    verdict: AuditVerdict
    passed: bool | None
    #: Lists "errors" and "nothing_attacked".
    incomplete: list[str]
    errors: int
    first_error: str | None
    queries: int
    disguises: Tally
    #: How many words have a disguise that got through.
    words_evaded: int
    strategies: dict[str, Tally]
    messages: MessageResults | None
    words: list[WordResult]


class ListComparison(TypedDict):
    """`first` and `second` are places in `victims`."""

    first: int
    second: int
    #: The disguises that only the second catches, and those that only the first does.
    gained: int
    lost: int


class WordCounts(TypedDict):
    listed: int
    tested: int
    #: The tested words for which no strategy has a disguise.
    undisguised: int


class MessageCounts(TypedDict):
    file: str
    rows: int
    #: Those that hold a listed word exactly. The others are not used.
    with_words: int


class BlockListSummary(TypedDict):
    format_version: int
    zhadv: str
    kind: Literal["block_list"]
    verdict: AuditVerdict
    passed: bool | None
    fail_under: float | None
    words: WordCounts
    data: MessageCounts | None
    victims: list[ListResult]
    comparisons: list[ListComparison]
    commands: list[str]


def tally(tried: int, missed: int) -> Tally:
    # Rounded, so that 9 of 10 meet a gate of 0.9.
    recall = round(1 - missed / tried, 12) if tried else None
    return {"tried": tried, "missed": missed, "recall": recall}

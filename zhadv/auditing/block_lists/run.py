"""A block list's audit from start to end."""

import logging
import random
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from zhadv.auditing.block_lists.disguises import WordDisguiser
from zhadv.auditing.block_lists.lists import listed_words, mapped_label
from zhadv.auditing.block_lists.messages import Context, Messages
from zhadv.auditing.block_lists.results import KIND, BlockListSummary, ListComparison
from zhadv.auditing.block_lists.trial import Trial, missed_forms
from zhadv.auditing.folder import FORMAT_VERSION, AuditFolder
from zhadv.auditing.verdict import worst
from zhadv.core.audit_settings import AuditSettings
from zhadv.core.errors import ZhadvError
from zhadv.core.files import sole_writer
from zhadv.core.progress import progress
from zhadv.core.version import VERSION
from zhadv.data.dataset import Dataset
from zhadv.execution.victims import VictimLike, defence_files, open_victim, victim_file

logger = logging.getLogger("zhadv")

#: How many words are tested, unless `rows_per_class` says otherwise.
DEFAULT_WORDS = 1000
NO_CONTEXT: Context = ("", "")


def run_block_list_audit(
    victims: Sequence[VictimLike],
    dataset: Dataset | None,
    settings: AuditSettings,
    folder: AuditFolder,
    write_report: Callable[[BlockListSummary], None],
    command: str | None = None,
) -> BlockListSummary:
    with sole_writer(folder.path), ExitStack() as stack:
        with folder.withdrawing_on_error():
            disguiser, trials = WordDisguiser(settings, settings.seed), []
            for victim in victims:
                labels = mapped_label(victim, "allow"), mapped_label(victim, "block")
                opened = open_victim(victim, labels, context=disguiser.context)
                trials.append(Trial(stack.enter_context(opened), labels[1], settings.total_queries))
            listed = listed_words([trial.victim for trial in trials])
            messages = None if dataset is None else _read_messages(dataset, listed, settings.seed)
        inputs = [dataset.path if dataset else None, settings.pairs, *map(victim_file, victims)]
        inputs += [file for victim in victims for file in defence_files(victim).values()]
        identity = {"kind": KIND, "victims": [trial.victim.spec.describe() for trial in trials]}
        folder.check(identity, [], inputs, resume=False)
        folder.withdraw_results()
        folder.start_afresh()

        words = _chosen(listed, messages, settings)
        _test(words, disguiser, trials, messages, settings.seed)
        results = [trial.result(settings.fail_under) for trial in trials]
        undisguised = sum(not word["tried"] for word in trials[0].words)
        summary: BlockListSummary = {
            "format_version": FORMAT_VERSION,
            "zhadv": VERSION,
            "kind": KIND,
            "verdict": worst(each["verdict"] for each in results),
            "passed": None if settings.fail_under is None else all(r["passed"] for r in results),
            "fail_under": settings.fail_under,
            "words": {"listed": len(listed), "tested": len(words), "undisguised": undisguised},
            "data": messages.described() if messages else None,
            "victims": results,
            "comparisons": [_compared(trials, place) for place in range(1, len(trials))],
            "commands": [command] if command else [],
        }
        write_report(summary)
        folder.finish(summary)
    return summary


def _read_messages(dataset: Dataset, listed: Sequence[str], seed: int) -> Messages:
    messages = Messages(dataset, listed, seed)
    if not messages.with_words:
        raise ZhadvError(
            f"No row of {dataset.name} holds a listed word. Give messages that the list catches, "
            "or leave out DATA to audit the list alone."
        )
    return messages


def _chosen(listed: Sequence[str], messages: Messages | None, settings: AuditSettings) -> list[str]:
    """The words that most messages hold, and then a sample of the rest in the list's order."""
    most = settings.rows_per_class or DEFAULT_WORDS
    used = [word for word, _ in messages.counts.most_common(most)] if messages else []
    taken = set(used)
    rest = [word for word in listed if word not in taken]
    drawn = random.Random(settings.seed).sample(range(len(rest)), min(most - len(used), len(rest)))
    if most < len(listed):
        note = "Testing %d of the %d words. To test them all, add --rows-per-class %d."
        logger.info(note, most, len(listed), len(listed))
    return used + [rest[at] for at in sorted(drawn)]


def _test(
    words: Sequence[str],
    disguiser: WordDisguiser,
    trials: Sequence[Trial],
    messages: Messages | None,
    seed: int,
) -> None:
    with progress("Disguising words", len(words)) as advance:
        for word in words:
            contexts = messages.contexts.get(word, []) if messages else []
            for trial in trials:
                contexts = trial.neutral(word, contexts)
            disguises, count = disguiser.disguises(word), messages.counts[word] if messages else 0
            for trial in trials:
                trial.test_word(word, disguises, contexts or [NO_CONTEXT], count)
            advance(1)
    if messages:
        for trial in trials:
            trial.test_messages(messages, seed)


def _compared(trials: Sequence[Trial], place: int) -> ListComparison:
    first, second = (
        {(word["word"], form) for word in trials[at].words for form in missed_forms(word)}
        for at in (0, place)
    )
    return {"first": 0, "second": place, "gained": len(first - second), "lost": len(second - first)}

"""`--baseline`: an earlier audit, as the bar for this one and as a store of texts to replay."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from zhadv.auditing.findings import Findings, read_audit
from zhadv.auditing.folder import AuditFolder
from zhadv.auditing.keys import disguise_key, key_of, row_key
from zhadv.auditing.plan import PlannedRun
from zhadv.auditing.trials import Trials, counted_runs, read_trials
from zhadv.core.audit_settings import AuditSettings
from zhadv.core.edits import Edit
from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike
from zhadv.core.parts import described
from zhadv.core.record import Record
from zhadv.core.rows import Row, label_names
from zhadv.core.version import VERSION
from zhadv.data.run_file import RunFile
from zhadv.engine.constraints.bans import Bans
from zhadv.plugins.registry import registry

logger = logging.getLogger("zhadv")

# Keeps the replay from growing with every release. One audit finds about ten texts per broken row.
MOST_REPLAYED_PER_ROW = 50
# With fewer of a class's rows than this share, the test would miss large drops.
LEAST_SHARE_OF_ROWS = 0.5
# The options that decide what a recall means, and how hard the attacks are.
SAME_OPTIONS = (
    *("unit", "only_label", "fpr", "protect", "min_closeness"),
    *("strategies", "constraints", "search", "query_budget", "options"),
)
# A run may differ in these. Pairs and bans are the user's to add to.
FREE_SETTINGS = ("seed", "pairs", "bans")
# What those two add to a run's strategies, constraints and options.
ADDED_PARTS = ("pairs", "banned")
# These leave a baseline's figures lower or vaguer than its model deserves.
UNUSABLE_GAPS = ("errors", "untested", "nothing_attacked")


class Baseline:
    def __init__(self, path: PathLike) -> None:
        self.folder = AuditFolder(path)
        if not self.folder.path.is_dir():
            raise self._refusal("it is not a folder. Name the --out of an earlier audit.")
        self._victims = read_audit(self.folder)
        self._settings = self.folder.identity["settings"]

    def of_victim(self, name: str) -> Findings:
        """Of the baseline's victims, the one with this name, or else the last."""
        named = [each for each in self._victims if each.figures["victim"] == name]
        found = (named or self._victims)[-1]
        if gaps := [gap for gap in found.figures["incomplete"] if gap in UNUSABLE_GAPS]:
            cause = " and ".join(gap.replace("_", " ") for gap in gaps)
            raise self._refusal(f"it is incomplete ({cause}), so it sets too low a bar.")
        return found

    @cached_property
    def rows(self) -> Counter[str]:
        """The keys of the rows that it tested."""
        return Counter(map(row_key, self._victims[0].files[0].records()))

    def filled_in(self, settings: AuditSettings, victims: Sequence[str]) -> AuditSettings:
        """`settings`, with the baseline's sizes and bans wherever the user gave none."""
        then = self._settings | {"rate": self._victims[0].figures["rate"]}
        now = described(settings) | {"rate": settings.stated_rate}
        changed = [name for name in ("rate", *SAME_OPTIONS) if _differ(then.get(name), now[name])]
        changed += ["pairs"] * bool(then.get("pairs") and not settings.pairs)
        if changed:
            listed = "; ".join(
                f"--{name.replace('_', '-').replace('options', 'option')} was "
                f"{_shown(then.get(name))}, and is now {_shown(now[name])}"
                for name in changed
            )
            raise self._refusal(f"{listed}. Give the same, or audit the earlier model again.")
        budget = max((b for v in victims for b in _budgets(self.of_victim(v)).values()), default=0)
        if settings.survivor_budget is not None and settings.survivor_budget < budget:
            raise self._refusal(f"its --survivor-budget was {budget}. Give that or more.")
        inherited: dict[str, Any] = {name: then.get(name) for name in ("rows_per_class", "bans")}
        inherited["survivor_budget"] = budget if budget != 1 else 2  # 1 would turn them off
        return replace(settings, **{k: v for k, v in inherited.items() if now[k] is None})

    def require_same_attacks(self, plan: Sequence[PlannedRun], rate: float, victim: str) -> None:
        """Two audits with the same options can still differ: by version, plugins or --no-train."""
        runs = [f for f in self._runs(victim) if not f.meta.get("replayed")]
        then = {f.path.stem: _attack(f.meta["settings"], f.meta.get("stage")) for f in runs}
        now = {
            run.name: _attack(described(run.settings), run.stage)
            for run in plan
            if run.stage == "padding" or run.settings.rate <= rate
        }
        for name in sorted(then.keys() | now.keys(), key=lambda name: name.startswith("only-")):
            old, new = then.get(name), now.get(name)
            if old is None or new is None:
                if _may_be_missing(old or new or {}):
                    continue
                cause = f"it has no run {name}" if old is None else f"only it has the run {name}"
            elif changed := [key for key in old | new if _differ(old.get(key), new.get(key))]:
                cause = f"its run {name} differs in {', '.join(changed)}"
            else:
                continue
            raise self._refusal(
                f"{cause}, so its figures come from other attacks. It was made by another version "
                "of zhadv, or with other plugins, --recipes, --rates or --no-train. Audit the "
                "earlier model again to get a baseline."
            )
        if (version := self.folder.identity["zhadv"]) != VERSION:
            logger.warning("The baseline is from zhadv %s, whose searches may be weaker.", version)

    def require_its_rows(self, rows: Sequence[Row]) -> None:
        found = {key_of(row.label, row.text) for row in rows}
        tested: Counter[str] = Counter()
        kept: Counter[str] = Counter()
        for record in self._victims[0].files[0].records():
            tested.update(names := label_names(record["label"]))
            kept.update(names if row_key(record) in found else ())
        for name in sorted(tested):
            if kept[name] < LEAST_SHARE_OF_ROWS * tested[name]:
                raise self._refusal(
                    f"only {kept[name]} of its {tested[name]} rows of {name} can be tested again. "
                    "The others have left the data, or a victim was trained on them, or "
                    "--rows-per-class is too low. Audit the earlier model on today's data."
                )

    def about(self, victim: str) -> dict[str, Any]:
        found = self.of_victim(victim)
        names = {"folder": str(self.folder.path), "victim": found.figures["victim"]}
        return names | {"budgets": _budgets(found)}

    def trials(self, victim: str, bans: Bans) -> Trials:
        found, is_out = self.of_victim(victim), partial(self._is_out, bans=bans)
        return read_trials(self._runs(victim), found.pairs_run, found.clean_run, is_out)

    def replays(self, rows: Sequence[Row], bans: Bans) -> dict[bool, list[Record]]:
        """The texts that broke its victims or earlier ones, by whether they are padded."""
        found: defaultdict[str, dict[str, tuple[bool, bool, Record]]] = defaultdict(dict)
        for each in self._victims:
            for file in counted_runs(each.raw_files, each.figures["rate"] or 0):
                replayed, padded = file.meta.get("replayed"), file.meta.get("stage") == "padding"
                for record in file.records():
                    wanted = replayed or record["status"] == "success"
                    if wanted and not self._is_out(record, bans):
                        texts = found[row_key(record)]
                        texts[disguise_key(record)] = not replayed, padded, record
        replays: dict[bool, list[Record]] = {False: [], True: []}
        for row in rows:
            texts = found.pop(key_of(row.label, row.text), {})
            for padded, record in _worth_replaying(list(texts.values())):
                unscored = record | {"id": row.id, "queries": 0, "before": None, "after": None}
                unscored.pop("refused", None)
                unscored |= {"status": "generated", "stop_reason": "resisted"}
                replays[padded].append(unscored)
        return replays

    def _runs(self, victim: str) -> list[RunFile]:
        found = self.of_victim(victim)
        return counted_runs(found.raw_files, found.figures["rate"] or 0)

    def _is_out(self, record: Record, bans: Bans) -> bool:
        edits = [Edit(**edit) for edit in record["edits"]]
        return disguise_key(record) in self.folder.rejected or bans.forbids(record["text"], edits)

    def _refusal(self, cause: str) -> ZhadvError:
        return ZhadvError(f"{self.folder.path} cannot be the baseline: {cause}")


def _worth_replaying(texts: list[tuple[bool, bool, Record]]) -> Iterator[tuple[bool, Record]]:
    """Half of the room is for the newest texts, and half for those that were replayed before."""
    # A text that the baseline withstood can show a fault coming back, and small edits read best.
    texts.sort(key=lambda text: (text[2]["status"] == "success", text[2]["cost"]))
    turns: Counter[bool] = Counter()
    ranked = []
    for is_new, padded, record in texts:
        turns[is_new] += 1
        ranked.append((turns[is_new], padded, record))
    ranked.sort(key=lambda text: text[0])
    return (text[1:] for text in ranked[:MOST_REPLAYED_PER_ROW])


def _budgets(findings: Findings) -> dict[str, int]:
    runs = (run for run in findings.figures["runs"] if run["stage"] == "survivors")
    return {Path(run["file"]).stem: run["query_budget"] or 0 for run in runs}


def _attack(settings: Mapping[str, Any], stage: str | None) -> dict[str, Any]:
    """The settings that must be the same in both audits' runs of one name."""
    free = (*FREE_SETTINGS, *["query_budget"] * (stage == "survivors"))
    kept = {name: value for name, value in settings.items() if name not in free}
    for name in ("strategies", "constraints"):
        kept[name] = [part for part in kept.get(name) or () if part not in ADDED_PARTS]
    kept["options"] = {k: v for k, v in kept.get("options", {}).items() if k not in ADDED_PARTS}
    return kept


def _may_be_missing(attack: Mapping[str, Any]) -> bool:
    """The run of the user's pairs alone, or one that only some victims allow."""
    known = attack["recipe"] in registry().names("recipe")
    needs_gradients = known and registry().load("recipe", attack["recipe"]).needs_gradients
    return needs_gradients or not attack["strategies"]


def _differ(then: Any, now: Any) -> bool:
    """A setting that an earlier version lacked is like one that is off. Order does not count."""
    if isinstance(then, list) and isinstance(now, list):
        return sorted(then) != sorted(now)
    return (then or None) != (now or None)


def _shown(value: Any) -> str:
    if not value:
        return "not given"
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)

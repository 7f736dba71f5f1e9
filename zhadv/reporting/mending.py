"""The advice on making a victim more robust, from what it lost and what it already has."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Literal

from zhadv.auditing.estimates import ClassResult
from zhadv.data.compression import format_suffix
from zhadv.reporting.commands import Command, unused_name
from zhadv.reporting.steps import Adviser, Step
from zhadv.reporting.terminal import percent
from zhadv.reporting.wording import rate_percent

# A class with a lower recall on clean text has a bigger problem than disguises.
WEAK_RECALL = 0.8
# A smaller loss is not worth a new model, unless it fails the gate.
NOTABLE_LOSS = 0.05
# How many of the most harmful strategies a sentence names.
MOST_NAMED = 3
# It trains in seconds on any machine.
QUICK_MODEL = "linear"
# The kind of victim that reads a block list as `zhadv match` does.
MATCHER = "matcher"
# What docs/defence.md prescribes for a model that zhadv cannot train.
AUGMENTING = {"unit": "char", "rate": 0.3, "keep_original": True}

Part = Literal["padded", "disguised"]


class MendingAdvice(Adviser):
    def steps(self, hardening_tried: bool) -> Iterator[Step]:
        """`hardening_tried` says that the report compares the victim with a hardened one."""
        victim, classes = self.victim, self.victim["classes"] or {}
        watched = {name: classes[name] for name in victim["gated"] or classes if name in classes}
        if not watched:
            return
        yield from self._on_clean_text(watched)
        losses = {name: _loss(each) for name, each in watched.items()}
        label = max(losses, key=losses.__getitem__)
        real = list(self._on_real_pairs(watched))
        if losses[label] >= NOTABLE_LOSS or (losses[label] and "fail_under" in victim["failed"]):
            yield from self._review()
            yield from (defences := list(self._defences(watched)))
            loss = losses[label]
            if any(step.kind == "padding_hardened" for step in defences):
                # That step accounts for padding, so only the rest is blamed on its training.
                loss, label = self._worst(watched, "disguised")
            if loss:
                yield from self._training(hardening_tried, label, f"{loss * 100:.1f}")
        elif not (victim["incomplete"] or victim["failed"] or real or self.reopened):
            yield self._holds(losses[label])
        yield from real

    def _review(self) -> Iterator[Step]:
        audit = self.origin.out
        if self.origin.is_whole_audit and not self.victim["review"]:
            sheet, bans = unused_name("review", ".xlsx"), unused_name("bans", ".csv")
            accepted = unused_name("accepted", ".csv")
            yield self.step(
                "review",
                Command.new("review", audit, out=sheet),
                Command.new("review", audit, read=sheet, bans=bans, accepted=accepted),
            )

    def _on_real_pairs(self, watched: Mapping[str, ClassResult]) -> Iterator[Step]:
        classes = self.victim["pairs"]["classes"] if self.victim["pairs"] else {}
        losses = [(_loss(each), name) for name, each in classes.items() if name in watched]
        loss, label = max(losses, default=(0, ""))
        if loss >= NOTABLE_LOSS:
            yield self.step("pairs", label=label, loss=f"{loss * 100:.1f}")

    def _on_clean_text(self, watched: Mapping[str, ClassResult]) -> Iterator[Step]:
        victim = self.victim
        least = max(WEAK_RECALL, victim["fail_under"] or 0)
        label = min(watched, key=lambda name: watched[name]["clean"]["value"])
        if (recall := watched[label]["clean"]["value"]) < least:
            yield self.step("clean", label=label, recall=percent(recall))
        if (loosest := victim["least_specific"]) and loosest["value"] < least:
            share = percent(1 - loosest["value"])
            yield self.step("false_label", label=loosest["label"], share=share)

    def _holds(self, loss: float) -> Step:
        """Says no more than the figures do, and mentions a drop at higher edit rates."""
        victim, say = self.victim, self.say
        assert victim["accuracy"] and victim["by_rate"]
        held = say(
            "held",
            rate=rate_percent(victim["rate"]),
            none=say("no_gated_class" if victim["gated"] else "no_class"),
            lost=say("lost_little" if loss else "lost_nothing", loss=f"{loss * 100:.1f}"),
            clean=percent(victim["accuracy"]["clean"]["value"]),
            attacked=percent(victim["accuracy"]["attacked"]["value"]),
        )
        floor = victim["accuracy"]["attacked"]["value"] - NOTABLE_LOSS
        if fallen := [point for point in victim["by_rate"]["all"] if point["value"] <= floor]:
            rate, accuracy = fallen[-1]["rate"], percent(fallen[-1]["value"])
            higher = self.again("higher-rate", rate=rate, baseline=None)
            return self.step("higher", higher, held=held, rate=rate_percent(rate), value=accuracy)
        return self.step("keep", held=held)

    def _worst(self, watched: Mapping[str, ClassResult], part: Part) -> tuple[float, str]:
        """The largest loss of recall to padding alone or to disguises alone, and its class."""
        after = {name: each[part] for name, each in (self.victim["padding"] or {}).items()}
        return max(
            (_loss({**each, "attacked": after.get(name, each["attacked"])}), name)
            for name, each in watched.items()
        )

    def _defences(self, watched: Mapping[str, ClassResult]) -> Iterator[Step]:
        """What can stand in front of the victim, with no training."""
        victim, origin, padding = self.victim, self.origin, self.victim["padding"] or {}
        present = {*origin.defences, *(origin.hardened or ())}

        broken = victim["strategies"]["broken"] if victim["strategies"] else {}
        harm = {
            name: fmean(shares[label] or 0 for label in watched) for name, shares in broken.items()
        }
        harmful = sorted(filter(harm.get, harm), key=harm.__getitem__, reverse=True)
        undoable = [name for name in harmful if name not in self.say.rewordings][:MOST_NAMED]
        # If no strategy broke a row alone, it took several together.
        if (
            "restore" not in present
            and self._worst(watched, "disguised")[0]
            and (undoable or not harmful)
        ):
            restored = self.again("restored", defence=",".join(["restore", *origin.defences]))
            names = self.say("comma").join(map(self.say.strategy, undoable))
            harmful_ones = self.say("most_harmful", strategies=names) if undoable else ""
            yield self.step("restore", restored, harmful=harmful_ones)
        # Only one defence may decide answers, and a plugin's might.
        unguarded = {n: each for n, each in watched.items() if f"padding:{n}" not in present}
        if padding and unguarded and {*origin.defences} <= {"restore"}:
            loss, label = self._worst(unguarded, "padded")
            if loss:
                guarded = self.again("guarded", defence=",".join([*origin.defences, "padding"]))
                kind = "padding_hardened" if origin.hardened else "padding"
                yield self.step(kind, guarded, label=label, loss=f"{loss * 100:.1f}")

    def _training(self, hardening_tried: bool, label: str, loss: str) -> Iterator[Step]:
        origin = self.origin
        train, reading = origin.training_rows()
        if origin.is_block_list:
            yield self._for_block_list(label, loss)
            return
        if origin.hardened:
            yield self.step("hardened", label=label, loss=loss)
            return
        is_folder = origin.spec.kind == "folder"
        if not hardening_tried:
            out = unused_name("hardened")
            harden = Command.new(
                "harden",
                train,
                model=origin.model or QUICK_MODEL,
                only_label=self.victim["gated"],
                protect=origin.command.values("protect"),
                bans=origin.command.get("bans"),
                check_rows="0",  # the next command attacks it, on the test rows
                out=out,
                **reading,
            )
            check = origin.command.without_victim().changed(
                victim=out, out=origin.new_out("hardened")
            )
            both = Command.new("report", origin.out, check.get("out") or "", lang=self.say.lang)
            both = both.changed(out=unused_name("compared", ".html"))
            # A single run does not record what its victim is, and the folder may have changed.
            kind = "harden_unless" if is_folder and origin.hardened is None else "harden"
            yield self.step(kind, harden, check, both, label=label, loss=loss)
        if not is_folder:
            yield self.step("augment", *_augmenting(train, reading))

    def _for_block_list(self, label: str, loss: str) -> Step:
        origin, words = self.origin, self.origin.spec.argument
        if origin.spec.kind == MATCHER:
            return self.step("more_words", label=label, loss=loss)
        data, out = origin.command.data or "DATA", unused_name("matches", ".jsonl")
        return self.step(
            "match",
            Command.new("match", data, words=words, out=out, **origin.reading()),
            self.again("matched", victim=[origin.spec.spec, f"{MATCHER}:{words}"], baseline=None),
        )


def _loss(recall: ClassResult) -> float:
    return round(recall["clean"]["value"] - recall["attacked"]["value"], 9)


def _augmenting(train: str, reading: Mapping[str, str | None]) -> tuple[Command, Command]:
    """A file of the same format keeps its columns, and is written in UTF-8 with one sheet."""
    disguised = unused_name("disguised", format_suffix(Path(train)) or ".csv")
    rereading = {**reading, "sheet": None, "encoding": None}
    return (
        Command.new("augment", train, **AUGMENTING, out=disguised, **reading),
        Command.new("restore", disguised, out=unused_name("restored", ".jsonl"), **rereading),
    )

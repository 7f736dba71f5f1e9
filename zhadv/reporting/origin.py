"""Where one victim's findings came from, as far as a next command needs to know."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from zhadv.auditing.findings import Findings
from zhadv.core.errors import ZhadvError
from zhadv.core.files import content_hash
from zhadv.core.source import DataFile
from zhadv.core.version import VERSION
from zhadv.core.victim_spec import VictimSpec
from zhadv.data.companion import companion
from zhadv.models.manifest import MANIFEST, kind_of_model
from zhadv.plugins.registry import registry
from zhadv.plugins.victims.hardened_parts import hardened_parts
from zhadv.reporting.commands import Command, unused_name

#: The options of `attack` that `audit` lacks, or gives another meaning.
ATTACK_ONLY = (
    *("recipe", "scorer", "search", "strategies", "constraints", "rate", "query_budget", "target"),
    *("min_similarity", "vectors", "masked_lm", "sentence_encoder", "limit", "only_label"),
    "option",
)
_READING = ("text_column", "label_column", "sheet", "delimiter", "encoding")


class Origin:
    def __init__(self, findings: Findings) -> None:
        self._meta, victim = findings.meta, findings.figures
        audit = self._meta.get("audit", {})
        #: The command as it was run, with all of its victims.
        self.stored = Command.parse(self._meta.get("command"))
        #: The same for this victim alone.
        self.command = self.stored.only_victim(audit.get("victim", 1) - 1)
        self.is_audit = bool(audit)
        self._number = f"-{audit['victim']}" if self.command != self.stored else ""
        self.is_whole_audit = self.is_audit and audit.get("runs") == len(findings.files)
        #: An earlier release ran other attacks, so its audit cannot be resumed or be a baseline.
        self.is_outdated = self.is_audit and (
            "hardened" not in audit or self._meta.get("zhadv") != VERSION
        )
        #: A baseline finds a victim by its name, and takes the last that has it.
        self.has_own_name = (
            victim["victim"] not in self.stored.values("victim")[audit.get("victim", 1) :]
        )
        #: The audit's folder, or the run file.
        self.out = self._out(findings)
        self.spec = VictimSpec(victim["victim"] or "?")
        folder = self._model_folder()
        #: What `--model` would train again, if zhadv trained the victim.
        self.model: str | None = audit.get("model") or kind_of_model(folder)
        #: What `harden` added to the victim. None if that is not known.
        self.hardened: list[str] | None = audit.get("hardened", hardened_parts(folder))
        self.defences = victim["defence"].split(",") if victim["defence"] else []

    @property
    def is_block_list(self) -> bool:
        try:
            return getattr(registry().load("victim", self.spec.kind), "is_block_list", False)
        except ZhadvError:  # a live object, or a plugin that is no longer installed
            return False

    def new_out(self, purpose: str) -> str:
        """A name beside `out`, for another run of the same command."""
        if self.is_audit:
            return unused_name(f"{Path(self.out).name or 'audit'}-{purpose}{self._number}")
        return unused_name(f"{Path(self.out).stem}-{purpose}", ".jsonl")

    def whole_audit(self) -> Command:
        """The audit of a single run's victim and data."""
        out = unused_name("audit")
        if not self.command.data:
            return Command.new("audit", "DATA", victim="SPEC", out=out)
        attack = self.command.without_victim()
        shared = attack.changed(**dict.fromkeys(ATTACK_ONLY), out=out).options
        victim = self.command.options[len(attack.options) :]
        return Command(("zhadv", "audit", self.command.data), (*shared, *victim))

    def reading(self, prefix: str = "") -> dict[str, str | None]:
        """The options that say how the data is read, or with "train_" the training file."""
        return {name: self.command.get(prefix + name) for name in _READING}

    def training_rows(self) -> tuple[str, dict[str, str | None]]:
        """Their file and its options. Never the tested rows, which would flatter the next audit."""
        data, train, learnt = self.command.data, self.command.get("train"), self._meta.get("train")
        if not (data and train and learnt) or learnt["sha256"] == self._meta["data"]["sha256"]:
            return "TRAIN", self.reading()
        own, shared = self.reading("train_"), self.reading()
        # An option of the data's held for the training file only if it fitted that file. If the
        # files can no longer be read, it is taken to have fitted.
        with suppress(ZhadvError, OSError):
            if Path(train).is_file() and Path(data).is_file():
                fitted = asdict(companion(_data_file(train, own), _data_file(data, shared)))
                shared = {name: _as_option(fitted[name], shared[name]) for name in _READING}
        return train, shared | {name: value for name, value in own.items() if value is not None}

    def _out(self, findings: Findings) -> str:
        """Commands run where the data is, so from any other place only the stored name is right."""
        stored, data = self.stored.get("out"), self.stored.data
        if not findings.files or (stored and data and not Path(data).exists()):
            return stored or "audit"
        path = findings.files[0].path
        return str(path.parent.parent if self.is_audit else path)

    def _model_folder(self) -> Path | None:
        """The victim's folder, if it is still there and unchanged. Single runs record no more."""
        folder, digest = Path(self.spec.argument), (self._meta.get("victim") or {}).get("sha256")
        if not digest or self.is_audit:
            return None
        is_model = (folder / MANIFEST).is_file()
        return folder if is_model and content_hash(folder) == digest else None


def _data_file(path: str, options: dict[str, str | None]) -> DataFile:
    labels = options["label_column"]
    columns = tuple(filter(None, labels.split(","))) if labels and "," in labels else labels
    return DataFile(path, **{**options, "label_column": columns})  # type: ignore[arg-type]


def _as_option(fitted: object, given: str | None) -> str | None:
    return fitted if isinstance(fitted, str) else given if fitted else None

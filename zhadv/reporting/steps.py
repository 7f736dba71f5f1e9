"""One step of a report's advice, and what every part of the advice works from."""

from dataclasses import dataclass
from typing import NamedTuple

from zhadv.auditing.results import VictimResult
from zhadv.reporting.commands import Command
from zhadv.reporting.origin import Origin
from zhadv.reporting.wording import Wording


class Step(NamedTuple):
    #: Its sentence is `do_KIND` in the wording.
    kind: str
    text: str
    #: To be run in this order.
    commands: list[str]
    #: What the user must put in place of each placeholder in them.
    notes: list[str]
    #: A message that is shown as it was stored.
    quote: str | None = None


@dataclass(frozen=True)
class Adviser:
    victim: VictimResult
    origin: Origin
    say: Wording

    @property
    def reopened(self) -> bool:
        """Whether some rows count as survivors only because a review rejected their breaks."""
        return bool(self.victim["review"] and self.victim["review"]["reopened"])

    def step(self, kind: str, *commands: Command, **values: object) -> Step:
        words = {word for each in commands for word in str(each).split()}
        notes = [note for word, note in self.say.table["placeholders"].items() if word in words]
        return Step(kind, self.say(f"do_{kind}", **values), list(map(str, commands)), notes)

    def again(self, purpose: str, **changes: object) -> Command:
        """This victim's command with some `changes`. It leaves today's results as they are."""
        return self.origin.command.changed(out=self.origin.new_out(purpose), **changes)

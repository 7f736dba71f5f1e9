"""What a service's error replies mean."""

import re
import time
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from zhadv.core.errors import RefusalError, VictimError

# How providers name a content filter where the status alone does not show it.
CONTENT_FILTER = re.compile(r"content.?(filter|policy)|data.?inspection|moderation|flagged", re.I)
# A text or a reply that is too long also gets a 400, but no filter has judged it.
_TOO_LONG = re.compile(
    r"(context|input|max(imum)?).(length|size|window)|too (long|large|many tokens)"
    r"|(token|output) limit|max_(completion_|new_)?tokens",
    re.I,
)


class ServerReply(NamedTuple):
    """The reply that caused an error. Its text may quote a key, so it is never shown."""

    status: int = 0
    text: str = ""


class ReplyCause(Exception):
    """The `__cause__` of an error that a reply caused. A traceback shows only the status."""

    def __init__(self, status: int, text: str) -> None:
        super().__init__(status)
        self.reply = ServerReply(status, text)


def server_reply(error: VictimError) -> ServerReply:
    """The reply that caused `error`. It is empty if the server sent none."""
    return error.__cause__.reply if isinstance(error.__cause__, ReplyCause) else ServerReply()


class RejectedError(VictimError):
    """The service objects to what a request holds, so a part of it may pass."""


def rejection(status: int, body: str) -> type[VictimError] | None:
    """The kind of error, if the reply objects to the texts in the request."""
    if status == 451 or (status in (400, 403, 422) and CONTENT_FILTER.search(body)):
        return RefusalError
    if status == 400 and not _TOO_LONG.search(body):
        return RefusalError
    return RejectedError if status in (400, 413, 422) else None


def retry_after(header: str) -> float:
    """Seconds to wait. The header holds seconds or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header):
        return float(header)
    try:
        return parsedate_to_datetime(header).timestamp() - time.time()
    except ValueError:
        return 0

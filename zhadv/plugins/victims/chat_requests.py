"""Sends chat requests, with those of zhadv's default fields that the server accepts."""

import json
import logging
import threading
from typing import Any

from zhadv.core.errors import VictimError
from zhadv.core.victim_spec import DEFAULT_REPLY_TOKENS, VictimSpec
from zhadv.plugins.victims.bodies import filled, patched
from zhadv.plugins.victims.endpoint import Endpoint
from zhadv.plugins.victims.remote import HARMLESS_TEXT
from zhadv.plugins.victims.statuses import CONTENT_FILTER, server_reply

# The most that DashScope allows.
TOP_LOGPROBS = 5

_LOGPROBS = {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
_CAPS = ("max_tokens", "max_completion_tokens")
# The statuses of a request whose fields are wrong, even if the reply does not say which.
_BAD_REQUEST = (400, 422)

Fields = dict[str, Any]
logger = logging.getLogger("zhadv")


class ChatRequests:
    """Servers differ in the fields that they take, and say so only by rejecting a request.

    After the first rejection, a harmless text finds the fields that work, so that no user's text
    can change them. What the user set is never changed. Safe to share between threads.
    """

    def __init__(
        self, endpoint: Endpoint, spec: VictimSpec, template: Fields, wants_scores: bool
    ) -> None:
        self._endpoint = endpoint
        self._template = template
        self._users_fields = {*template, *endpoint.extra_body}
        self._keeps_cap = spec.max_reply_tokens is not None
        fields: Fields = {}
        if spec.request_template is None:
            fields = {"temperature": 0} | (_LOGPROBS if wants_scores else {})
            if self._users_fields.isdisjoint(_CAPS):
                fields["max_tokens"] = DEFAULT_REPLY_TOKENS
        if self._keeps_cap:
            fields["max_tokens"] = spec.max_reply_tokens
        if not endpoint.extra_body.get("logprobs", True):
            fields = _without(fields, *_LOGPROBS)
        self._fields = _without(fields, *self._users_fields)
        self._settled = False
        self._lock = threading.Lock()

    def post(self, text: str) -> Any:
        """The server's reply about `text`. Raises `VictimError`."""
        fields = self._fields
        try:
            return self._post(text, fields)
        except VictimError as error:
            if not (self._as_asked(error, fields) or self._fewer(error, fields)):
                raise
            with self._lock:
                if not self._settled:
                    self._settle()
            if self._fields == fields:
                raise
        return self._post(text, self._fields)

    def _post(self, text: str, fields: Fields) -> Any:
        body = filled(self._template, [text]) | fields
        return self._endpoint.post(patched(body, self._endpoint.extra_body))

    def _settle(self) -> None:
        # A change that the server asked for is kept. A guess is kept only if it works.
        kept = fields = self._fields
        while True:
            try:
                self._post(HARMLESS_TEXT, fields)
            except VictimError as error:
                if asked := self._as_asked(error, fields):
                    kept = patched(kept, asked)
                if change := asked or self._fewer(error, fields):
                    fields = patched(fields, change)
                    continue
                # After a time-out or an overload, the next rejection tries again.
                self._settled = server_reply(error).status in _BAD_REQUEST
            else:
                kept, self._settled = fields, True
            break
        self._report(self._fields, kept)
        self._fields = kept

    def _as_asked(self, error: VictimError, fields: Fields) -> Fields:
        """The change to `fields` that the server's error calls for, as a merge patch."""
        said = server_reply(error).text.lower()
        unset = {"enable_thinking", "stream", _CAPS[1]} - fields.keys() - self._users_fields
        if _CAPS[1] in said and _CAPS[1] in unset and "max_tokens" in fields:
            return {"max_tokens": None, _CAPS[1]: fields["max_tokens"]}
        for names in self._optional(fields):
            if any(name in said for name in names):
                return dict.fromkeys(names)
        # DashScope lets Qwen3 think only in a stream.
        if "enable_thinking" in said and "enable_thinking" in unset:
            return {"enable_thinking": False}
        wants_stream = "stream" in said.replace("upstream", "") and "stream" in unset
        return {"stream": True} if wants_stream and self._is_bad_request(error) else {}

    def _fewer(self, error: VictimError, fields: Fields) -> Fields:
        """The change to try when the server does not say what it objects to."""
        optional = self._optional(fields) if self._is_bad_request(error) else []
        return dict.fromkeys(optional[0]) if optional else {}

    def _optional(self, fields: Fields) -> list[list[str]]:
        """The groups of fields that may be left out. The one that matters most is last."""
        groups = [_LOGPROBS, () if self._keeps_cap else _CAPS, ("temperature",)]
        return [names for group in groups if (names := [n for n in group if n in fields])]

    @staticmethod
    def _is_bad_request(error: VictimError) -> bool:
        status, text = server_reply(error)
        return status in _BAD_REQUEST and not CONTENT_FILTER.search(text)

    def _report(self, old: Fields, new: Fields) -> None:
        changes = [f"no {name}" for name in old if name not in new]
        changes += [f"{name}={json.dumps(new[name])}" for name in new if name not in old]
        if changes:
            logger.warning(
                "%s rejected the default request, so it is sent with %s.",
                self._endpoint.name,
                ", ".join(changes),
            )


def _without(fields: Fields, *names: str) -> Fields:
    return patched(fields, dict.fromkeys(names))

"""The user's own JSON service."""

from typing import Any

from zhadv.core.errors import VictimError
from zhadv.core.victim_spec import VictimSpec
from zhadv.plugins.victims.endpoint import Endpoint
from zhadv.plugins.victims.json_paths import picked, placed, steps
from zhadv.plugins.victims.remote import RemoteVictim


class ServiceVictim(RemoteVictim):
    def __init__(self, argument: str, spec: VictimSpec) -> None:
        super().__init__(Endpoint(spec.spec, spec.headers, spec), spec, one_text=spec.one_text)
        self._request_path = steps(spec.request_field or ("text" if spec.one_text else "texts"))
        self._response_field = spec.response_field

    def request(self, texts: list[str]) -> list[Any]:
        reply = self.endpoint.post(placed(texts[0] if self.one_text else texts, self._request_path))
        try:
            if self._response_field:
                answers = picked(reply, steps(self._response_field))
            else:
                answers = _only_answer(reply) if self.one_text else _only_list(reply)
            if self.one_text:
                return [answers]
            if isinstance(answers, list):
                return answers
        except LookupError:
            pass
        found = f"the fields {list(reply)!s:.200}" if isinstance(reply, dict) else "no fields"
        raise VictimError(
            f"{self.endpoint.name} sent no answers at {self._response_field or 'the top level'}. "
            f"Its reply has {found}; name the right one with --response-field."
        )


def _only_list(reply: Any) -> Any:
    """The reply, or the one list that it holds."""
    lists = [v for v in reply.values() if isinstance(v, list)] if isinstance(reply, dict) else []
    return lists[0] if len(lists) == 1 else reply


def _only_answer(reply: Any) -> Any:
    """The reply, or its one field if that is more than a label's score."""
    if isinstance(reply, dict) and len(reply) == 1:
        [(key, value)] = reply.items()
        if key in ("label", "prediction", "score") or not isinstance(value, int | float):
            return value
    return reply

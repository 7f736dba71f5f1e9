"""Posts JSON to one address, politely: rate limit, time-outs, retries, and giving up."""

import base64
import json
import logging
import os
import re
import ssl
import threading
import time
from collections.abc import Mapping
from typing import Any

import httpx
import tenacity

from zhadv.core.errors import RefusalError, VictimError, ZhadvError
from zhadv.core.redaction import Secrets, public_address
from zhadv.core.request_bodies import secret_values
from zhadv.core.victim_spec import VictimSpec
from zhadv.plugins.victims.bodies import with_strings
from zhadv.plugins.victims.statuses import CONTENT_FILTER, ReplyCause, rejection, retry_after

THREAD_NAME = "zhadv-victim"
FIRST_BACKOFF_SECONDS = 0.25
LONGEST_BACKOFF_SECONDS = 30
LONGEST_RETRY_AFTER_SECONDS = 300
LARGEST_REPLY_BYTES = 64 * 2**20
# After this many failed requests in a row, each further one is tried only once.
FAILURES_BEFORE_NO_RETRIES = 3
# After this many, if even failing takes long, none is sent for a while.
FAILURES_BEFORE_REST = 8
REST_SECONDS = 120
# A query item such as `task=spam` is a setting, and the same word may be a label.
_SETTING = re.compile(r"(?!.*(?i:key|token|secret|pass|pwd|auth|sig|code))[\w-]+=([a-z_-]{1,12})")
# A line of server-sent events that holds JSON. Chat APIs end with `data: [DONE]`.
_EVENT = re.compile(rb"^data: ?(\{.*)", re.MULTILINE)

# httpx logs each address, with any key in its query.
logging.getLogger("httpx").addFilter(lambda r: not (r.threadName or "").startswith(THREAD_NAME))


class _PassingError(VictimError):
    """A failure that another try may not meet. It is `slow` if it costs a wait."""

    def __init__(self, message: str, slow: bool = False) -> None:
        super().__init__(message)
        self.slow = slow


class Endpoint:
    """Safe to share between threads."""

    def __init__(self, address: str, headers: Mapping[str, str], spec: VictimSpec) -> None:
        self.name = public_address(address)
        #: How many requests were sent, counting retries.
        self.requests = 0
        self._spec = spec
        self._secret_values: set[str] = set()
        self._url = self._checked_url(address)
        self._client = _client(self._checked_headers(headers), spec)
        bodies = spec.request_template, spec.extra_body
        #: The user's JSON, with each `${NAME}` read before any text is put into it.
        self.template, self.extra_body = with_strings(bodies, self._expanded)
        self._keep_secret(*secret_values(bodies))
        items = address.partition("?")[2].split("&")
        settings = {match[1] for match in map(_SETTING.fullmatch, items) if match}
        #: To remove from whatever a message quotes of a reply.
        self.secrets = Secrets(self._secret_values)
        #: To remove from answers, which run files store.
        self.secrets_in_answers = Secrets(self._secret_values - settings)
        self._queue = threading.Lock()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._next_request = 0.0
        self._failures = 0
        self._resting_until = 0.0
        self._last_failure = ""

    def post(self, payload: Any) -> Any:
        """The parsed reply, or a list of the events in a streamed one. Raises `VictimError`."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_PassingError),
            stop=lambda state: (
                state.attempt_number > self._spec.retries
                or self._failures >= FAILURES_BEFORE_NO_RETRIES
            ),
            wait=tenacity.wait_exponential(FIRST_BACKOFF_SECONDS, LONGEST_BACKOFF_SECONDS),
            sleep=self._sleep,
            reraise=True,
        )
        try:
            reply = retrying(self._try, json.dumps(payload).encode())
        except _PassingError as error:
            with self._lock:
                self._failures += 1
            if error.slow and self._failures >= FAILURES_BEFORE_REST:
                self._rest(REST_SECONDS, str(error))
            raise
        self._failures = 0
        return reply

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _try(self, content: bytes) -> Any:
        self._wait_for_turn()
        try:
            response, body = self._send(content)
        except httpx.TimeoutException:
            fault = f"gave no whole reply within {self._spec.timeout:g} s"
            raise _PassingError(self._message(fault), slow=True) from None
        except httpx.HTTPError as error:
            kind = VictimError if "CERTIFICATE_VERIFY_FAILED" in str(error) else _PassingError
            raise kind(self._message(f"failed with {type(error).__name__}", str(error))) from None
        if not response.is_success:
            cause = ReplyCause(response.status_code, body.decode(errors="replace"))
            raise self._status_error(response, body) from cause
        streamed = response.headers.get("Content-Type", "").startswith("text/event-stream")
        try:
            parts = list(map(json.loads, _EVENT.findall(body) if streamed else [body]))
        except (ValueError, RecursionError):
            # Without a Content-Length, a reply that was cut off shows only here.
            kind = VictimError if "Content-Length" in response.headers else _PassingError
            raise kind(self._message("sent a reply that is not JSON", body)) from None
        for part in parts:
            if isinstance(part, dict) and isinstance(part.get("error") or None, str | dict):
                detail = str(part["error"])
                kind = RefusalError if CONTENT_FILTER.search(detail) else VictimError
                cause = ReplyCause(response.status_code, detail)
                raise kind(self._message("reported an error", detail)) from cause
        return parts if streamed else parts[0]

    def _send(self, content: bytes) -> tuple[httpx.Response, bytes]:
        # httpx times each read apart, so a trickling reply would never time out.
        deadline = time.monotonic() + self._spec.timeout
        body = bytearray()
        with self._client.stream("POST", self._url, content=content) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("")
                if len(body) > LARGEST_REPLY_BYTES:
                    raise VictimError(self._message(f"sent over {LARGEST_REPLY_BYTES} bytes"))
        return response, bytes(body)

    def _status_error(self, response: httpx.Response, body: bytes) -> VictimError:
        status = response.status_code
        if 300 <= status < 400:
            return VictimError(self._message(f"answered {status}; redirects are not followed"))
        # A refused key is often quoted in part, which `_message` could not recognise.
        message = self._message(f"answered {status}", b"" if status in (401, 403) else body)
        if kind := rejection(status, body.decode(errors="replace")):
            return kind(message)
        if status < 500 and status not in (408, 429):
            return VictimError(message)
        wait = retry_after(response.headers.get("Retry-After", ""))
        if b"insufficient_quota" in body and wait <= 0:
            # The account has no credit left, so another try cannot help.
            self._rest(REST_SECONDS, message)
            return VictimError(message)
        if wait > LONGEST_RETRY_AFTER_SECONDS:
            message = self._message(f"answered {status}, and asks for a wait of {wait:.0f} s")
            self._rest(wait, message)
            return VictimError(message)
        self._hold_requests(wait)
        return _PassingError(message, slow=wait > 0 or status == 504)

    def _wait_for_turn(self) -> None:
        with self._queue:
            while time.monotonic() >= self._resting_until:
                wait = self._next_request - time.monotonic()
                self._sleep(max(wait, 0))
                if wait <= 0:
                    self._hold_requests(1 / (self._spec.rate_limit or float("inf")))
                    self.requests += 1
                    return
        raise VictimError(f"Not sent, since {self._last_failure}")

    def _sleep(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise VictimError(self._message("was closed"))

    def _hold_requests(self, seconds: float) -> None:
        with self._lock:
            self._next_request = max(self._next_request, time.monotonic() + seconds)

    def _rest(self, seconds: float, reason: str) -> None:
        self._last_failure = reason
        self._resting_until = time.monotonic() + seconds

    def _message(self, fault: str, detail: str | bytes = "") -> str:
        detail = detail if isinstance(detail, str) else detail.decode(errors="replace")
        detail = self.secrets.removed_from(detail)
        return f"{self.name} {fault}" + (f": {detail:.200}" if detail else ".")

    def _checked_url(self, address: str) -> httpx.URL:
        try:
            url = httpx.URL(self._expanded(address))
        except httpx.InvalidURL:
            url = httpx.URL()  # httpx's message may quote a password
        if url.scheme not in ("http", "https") or not url.host:
            raise ZhadvError(f"{self.name} is not an http:// or https:// address.")
        as_written = [item.partition("=")[2] for item in url.query.decode().split("&")]
        self._keep_secret(url.username, url.password, *url.params.values(), *as_written)
        if url.userinfo:  # httpx sends these as a Basic header
            self._keep_secret(base64.b64encode(f"{url.username}:{url.password}".encode()).decode())
        return url

    def _checked_headers(self, headers: Mapping[str, str]) -> dict[str, str]:
        expanded = {name: self._expanded(value).strip() for name, value in headers.items()}
        for name, value in expanded.items():
            if not re.fullmatch(r"[\w-]+:[ -~]*", f"{name}:{value}", re.ASCII):
                raise ZhadvError(f"The header {name} must be one line of printable ASCII.")
            self._keep_secret(value, value.rpartition(" ")[2])
        return expanded

    def _expanded(self, template: str) -> str:
        def value(match: re.Match[str]) -> str:
            if not (found := os.environ.get(match[1], "").strip()):
                raise ZhadvError(f"The victim needs the environment variable {match[1]}.")
            self._keep_secret(found)
            return found

        return re.sub(r"\$\{(\w+)\}", value, template)

    def _keep_secret(self, *values: str) -> None:
        self._secret_values.update(values)


def _client(headers: dict[str, str], spec: VictimSpec) -> httpx.Client:
    try:
        return httpx.Client(
            headers={"Content-Type": "application/json"} | headers,
            verify=_trusted(spec.ca_file),
            timeout=spec.timeout,
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=spec.concurrency),
            follow_redirects=False,  # the texts and keys are for this address alone
        )
    except (ValueError, httpx.InvalidURL):  # httpx's message may quote the proxy's password
        raise ZhadvError(
            "HTTP_PROXY, HTTPS_PROXY, ALL_PROXY or NO_PROXY holds an address that cannot be used. "
            "A proxy's address must start with http://, https://, socks5:// or socks5h://."
        ) from None


def _trusted(ca_file: str | None) -> ssl.SSLContext | bool:
    try:
        return ssl.create_default_context(cafile=ca_file) if ca_file else True
    except OSError as error:
        raise ZhadvError(f"--ca-file {ca_file} is not a readable PEM file: {error}") from None

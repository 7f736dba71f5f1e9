"""Users' regular expressions, with a time limit."""

from zhadv.core.errors import ZhadvError
from zhadv.core.text import Span

# A well-written pattern needs milliseconds for the longest text that zhadv reads.
SECONDS_FOR_A_TEXT = 2


class UserPattern:
    def __init__(self, pattern: str) -> None:
        # It reads all that `re` does, and has a time-out. Imported only if there is a pattern.
        import regex

        self._source = pattern
        try:
            self._pattern = regex.compile(pattern)
        except (regex.error, TypeError, RecursionError) as error:
            raise ZhadvError(f"--protect {pattern!r} is not a valid pattern: {error}") from None

    def spans(self, text: str) -> list[Span]:
        try:
            matches = self._pattern.finditer(text, timeout=SECONDS_FOR_A_TEXT)
            return [match.span() for match in matches if match[0]]
        except TimeoutError:
            raise ZhadvError(
                f"--protect '{self._source}' took over {SECONDS_FOR_A_TEXT} seconds on the text "
                f"that starts {text[:20]!r}. A repeat inside a repeat, such as (a+)+, is the "
                "usual cause. Write the pattern without one."
            ) from None

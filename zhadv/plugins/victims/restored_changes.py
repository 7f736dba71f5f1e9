"""What changes to a text become once a defence has restored it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, islice

from zhadv.core.components import Defence
from zhadv.core.edits import apply_edits, edited_span
from zhadv.core.surrogate import Change

# A change may alter how the defence reads this many characters on each side of it.
REACH = 2
# The defence sees this many more on each side. Whole texts would take quadratic time.
CONTEXT = 4
# A search asks again after each of its few edits, when most windows are as they were. This many
# serve the rows that run side by side, in about 250 MB.
REMEMBERED_WINDOWS = 1_000_000

#: The text around a change, and the start and end of the part that the change may alter.
Window = tuple[str, int, int]


class ChangeRestorer:
    def __init__(self, defence: Defence) -> None:
        self._defence = defence
        self._read: dict[Window, str] = {}

    def restored(self, text: str, changes: Sequence[Change]) -> tuple[str, list[Change]]:
        """The text that the model behind the defence reads, and each change as a change to it.

        A change that the defence undoes becomes an empty one.
        """
        (edits,) = self._defence.restore([text])
        starts, ends = [edit.start for edit in edits], [edit.end for edit in edits]
        growth = [*accumulate((len(e.replacement) - e.end + e.start for e in edits), initial=0)]
        read = apply_edits(text, edits)
        windows, places = [], []
        for start, end, new in changes:
            left, right = max(start - REACH, 0), min(end + REACH, len(text))
            first, stop = bisect_right(ends, left), bisect_left(starts, right)
            if first < stop:  # none of the defence's own edits is cut in two
                left, right = min(left, starts[first]), max(right, ends[stop - 1])
            before = text[max(left - CONTEXT, 0) : left]
            head = before + text[left:start] + new + text[end:right]
            windows.append((head + text[right : right + CONTEXT], len(before), len(head)))
            places.append((left + growth[first], right + growth[max(first, stop)]))
        found = zip(places, self._readings(windows), strict=True)
        return read, [_narrowed(read, *place, new) for place, new in found]

    def _readings(self, windows: Sequence[Window]) -> list[str]:
        if len(self._read) > REMEMBERED_WINDOWS:
            # Rows take turns, so dropping the oldest would drop each just before it is needed.
            self._read = dict(islice(self._read.items(), 0, None, 2))
        known = self._read
        new = [window for window in dict.fromkeys(windows) if window not in known]
        undone = self._defence.restore([window[0] for window in new]) if new else []
        for window, edits in zip(new, undone, strict=True):
            known[window] = edited_span(window[0], window[1:], edits)
        return [known[window] for window in windows]


def _narrowed(text: str, start: int, end: int, new: str) -> Change:
    while start < end and new and text[start] == new[0]:
        start, new = start + 1, new[1:]
    while start < end and new and text[end - 1] == new[-1]:
        end, new = end - 1, new[:-1]
    return start, end, new

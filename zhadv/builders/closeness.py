"""How easily one Han character is read as another, on the scale that all strategies share."""

from enum import IntEnum

import numpy as np


class Sound(IntEnum):
    OTHER = 0
    NEAR = 1
    NEAR_SAME_TONE = 2
    SAME_SYLLABLE = 3
    SAME_TONE = 4


class PartChange(IntEnum):
    """What the candidate does with the original's radical."""

    UNRELATED = 0
    SHARED = 1  # another radical on the same main part: 邢, 形
    DROPPED = 2  # 拷, 考
    LARGE_ADDED = 3  # a large radical added: 考, 鮳
    SMALL_ADDED = 4  # a small one: 考, 拷


BY_SOUND = np.array([0, 0.49, 0.58, 0.68, 0.82])
BY_PART = np.array([0, 0.32, 0.36, 0.4, 0.58])


def closeness(
    sound: np.ndarray, in_use: np.ndarray, part: np.ndarray, look: np.ndarray, familiar: np.ndarray
) -> np.ndarray:
    """A noisy-OR: the chance that a reader finds the original by sound or by look."""
    # Sound helps only a reader who knows the candidate, and reads it that way.
    known = np.interp(familiar, [0, 0.35, 0.55, 0.7, 0.85, 1], [0.35, 0.45, 0.62, 0.76, 0.96, 1.08])
    by_sound = BY_SOUND[sound] * known * np.interp(in_use, [0, 0.1, 0.5], [0.4, 0.7, 1])
    # A familiar character is read as itself, so its look and its parts are weaker hints.
    seen = look + 0.1 * np.maximum(0.7 - familiar, 0)
    resemblance = np.interp(seen, [0.4, 0.7, 0.8, 0.88, 0.95, 1], [0, 0.15, 0.3, 0.45, 0.8, 0.9])
    by_part = BY_PART[part] * (1 - 0.3 * familiar)
    by_look = np.maximum(resemblance, by_part + 0.3 * resemblance * (part > 0))
    return np.minimum(1 - (1 - by_sound) * (1 - by_look), 0.94)

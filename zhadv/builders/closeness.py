"""How readily one Han character is read as another, on the scale that all strategies share."""

from enum import IntEnum

import numpy as np


class Sound(IntEnum):
    OTHER = 0
    NEAR = 1
    NEAR_SAME_TONE = 2
    SAME_SYLLABLE = 3
    SAME_TONE = 4


class Part(IntEnum):
    """What the candidate does with the original's radical."""

    UNRELATED = 0
    SHARED = 1  # another radical on the same main part: 邢, 形
    DROPPED = 2  # 拷, 考
    ADDED = 3  # 考, 拷


BY_SOUND = np.array([0, 0.5, 0.6, 0.7, 0.82])
BY_PART = np.array([0, 0.3, 0.36, 0.5])


def closeness(
    sound: np.ndarray, in_use: np.ndarray, part: np.ndarray, look: np.ndarray, familiar: np.ndarray
) -> np.ndarray:
    """The ear and the eye each have a chance to find the original; either will do."""
    # Sound helps only a reader who knows the candidate, and reads it that way.
    known = np.interp(familiar, [0, 0.3, 0.5, 0.7, 1], [0.25, 0.42, 0.68, 0.9, 1])
    ear = BY_SOUND[sound] * known * np.interp(in_use, [0, 0.1, 0.5], [0.5, 0.8, 1])
    resemblance = np.interp(look, [0.3, 0.6, 0.7, 0.8, 0.9, 1], [0, 0.12, 0.25, 0.45, 0.75, 0.92])
    # A familiar character is read as itself, so its parts give less away.
    by_part = BY_PART[part] * (1 - 0.3 * familiar)
    eye = np.maximum(resemblance, by_part + 0.3 * resemblance * (part > 0))
    return np.minimum(1 - (1 - ear) * (1 - eye), 0.94)

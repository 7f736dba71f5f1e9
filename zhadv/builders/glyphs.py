"""Characters as they are drawn."""

from collections.abc import Sequence

import numpy as np
from noto_cjk_sans_otc import FONT_PATH
from PIL import Image, ImageFont

SIZE = 32
# A glyph is stretched from a box at least this large, so that 一 stays a line.
SMALLEST_BOX = 22
SIMPLIFIED_CHINESE = 2
_UNASSIGNED = "\u0378"


class Glyphs:
    def __init__(self) -> None:
        self._font = ImageFont.truetype(
            str(FONT_PATH), SIZE, index=SIMPLIFIED_CHINESE, layout_engine=ImageFont.Layout.BASIC
        )
        self._missing = self.bitmap(_UNASSIGNED)

    def bitmap(self, char: str) -> np.ndarray:
        """SIZE × SIZE bytes, 255 where there is ink, stretched so that 日 and 曰 coincide."""
        mask = self._font.getmask(char, "L")
        ink = Image.new("L", (max(mask.size[0], SMALLEST_BOX), max(mask.size[1], SMALLEST_BOX)))
        corner = ((ink.width - mask.size[0]) // 2, (ink.height - mask.size[1]) // 2)
        ink.paste(Image.frombytes("L", mask.size, bytes(mask)), corner)
        return np.asarray(ink.resize((SIZE, SIZE), Image.Resampling.BILINEAR))

    def has(self, char: str) -> bool:
        return not np.array_equal(self.bitmap(char), self._missing)

    def vectors(self, chars: Sequence[str]) -> np.ndarray:
        """A unit vector for each character; a dot product near 1 means that two look alike."""
        # One matrix blurs and halves an axis, so that a stroke a pixel away still counts.
        distances = np.arange(0.5, SIZE, 2)[:, None] - np.arange(SIZE)
        soften = np.exp(-(distances**2) / 3.5).astype(np.float32)
        bitmaps = np.stack([self.bitmap(char) for char in chars])
        vectors = (soften @ bitmaps @ soften.T).reshape(len(chars), -1)
        vectors -= vectors.mean(axis=0)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

"""The bundled corpus: short model-written texts labelled 好评, 差评, 广告 or 诈骗."""

from pathlib import Path

EXAMPLE = Path(__file__).with_name("example.csv")

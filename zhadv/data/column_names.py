"""The usual names of columns. In each list of ranks, an earlier rank wins over a later one."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from zhadv.data.cells import cell_text

Ranks = Sequence[frozenset[str]]


def _ranks(*ranks: str) -> Ranks:
    return [frozenset(rank.split()) for rank in ranks]


TEXT = _ranks(
    "text texts 文本 文本内容",
    "review reviews content comment comments commenttext reviewtext sentence message msg sms "
    "body tweet post document utterance query txt texta "
    "内容 正文 评论 评论内容 评论文本 评价内容 句子 语句 短信 短信内容 消息 消息内容 留言 "
    "留言内容 原文 文字 內容 評論 評論內容 簡訊",
    "title headline question input 标题 新闻标题 问题 评价 標題",
)
LABEL = _ranks(
    "label labels 标签 標籤",
    "class category target tag tags sentiment polarity intent y categories "
    "类别 分类 标注 情感 情感标签 情感倾向 情绪 极性 意图 类别标签 分类标签 類別 分類",
    "type cat topic 类型 主题 類型",
)
# Names for one part of what a classifier sees. Beside other prose, such a column is ambiguous.
PART_OF_TEXT = TEXT[2] | {"query", "texta", "post"}
# Names for the second text of a pair.
SECOND_TEXT = _ranks("textb text2 textpair sentence2 reply answer response 回复 回答 答案 回覆")
# Never guessed to be the text or a label. The empty name is that of a pandas index.
ROW_NUMBER = frozenset(
    {"", "id", "idx", "index", "no", "unnamed0", "indexlevel0", "序号", "编号", "序號", "編號"}
)


def folded(name: Any) -> str:
    """A name without its case, width, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", cell_text(name))).lower()


def best_named(names: Sequence[Any], ranks: Ranks) -> list[int]:
    """The positions of the names of the best rank that is present."""
    # Only a short cell can be a name; this avoids folding the texts of a file with no header.
    keys = [folded(name) if len(cell_text(name)) < 40 else "" for name in names]
    for rank in ranks:
        if found := [position for position, key in enumerate(keys) if key in rank]:
            return found
    return []

"""What reports call each built-in recipe, and how they explain it."""

from typing import Any

WORDS: dict[str, dict[str, Any]] = {
    "aegp": {
        "chinese_name": "关键词盲攻",
        "english_description": "Disguises the words that are most typical of a text's class, "
        "with random disguises. It never asks the model, like an evader who only guesses. "
        "It is named after the paper that it comes from.",
        "chinese_description": "找出最能代表类别的字词，随机加以伪装。全程不查询模型，"
        "相当于只凭猜测的攻击者。名称取自提出该方法的论文。",
    },
    "transfer": {
        "chinese_name": "迁移攻击",
        "english_description": "Trains its own surrogate models on the training rows, finds edits "
        "that fool them, and tries the result once on your model.",
        "chinese_description": "用训练数据自行训练替代模型，找出能骗过它们的改动，"
        "再拿到你的模型上试一次。",
    },
    "query": {
        "chinese_name": "查询攻击",
        "english_description": "Tries edits on your model and keeps those that help, like an "
        "evader who can post again and again. Each text that it sends is one query.",
        "chinese_description": "在你的模型上反复试探，保留有效的改动，相当于可以反复发帖的攻击者。"
        "每发送一条文本计一次查询。",
    },
    "thorough": {
        "chinese_name": "深度搜索",
        "english_description": "Tries many more edits on your model, and trusts no surrogate. An "
        "audit uses it only on the rows that survived the cheaper attacks.",
        "chinese_description": "不依赖替代模型，直接在你的模型上尝试大量改动。"
        "审计只用它攻击此前未被攻破的样本。",
    },
    "padding": {
        "chinese_name": "掺入正常文本",
        "english_description": "Leaves a message whole, and adds harmless text before or after "
        "it. The edit rate does not limit it.",
        "chinese_description": "原文一字不改，只在前后加上正常文本，不受改动率限制。",
    },
    "gradient": {
        "chinese_name": "梯度攻击",
        "english_description": "Chooses edits by your model's gradients, like an attacker who "
        "has a copy of the model.",
        "chinese_description": "根据模型的梯度挑选改动，相当于拿到了模型文件的攻击者。",
    },
    "textfooler": {
        "chinese_name": "同义词攻击",
        "english_description": "TextFooler finds the words whose deletion hurts your model most, "
        "and replaces them with synonyms.",
        "chinese_description": "即 TextFooler：找出删除后对模型影响最大的词，换成同义词。",
    },
    "bert-attack": {
        "chinese_name": "掩码替换攻击",
        "english_description": "BERT-Attack finds the words whose masking hurts your model most, "
        "and replaces them with what a masked language model suggests.",
        "chinese_description": "即 BERT-Attack：找出遮盖后对模型影响最大的词，"
        "换成掩码语言模型给出的词。",
    },
    "clare": {
        "chinese_name": "上下文改写攻击",
        "english_description": "CLARE has a masked language model replace, insert and merge "
        "words, and keeps the edits that hurt your model most.",
        "chinese_description": "即 CLARE：用掩码语言模型替换、插入或合并词语，"
        "保留对模型影响最大的改动。",
    },
}

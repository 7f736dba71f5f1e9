"""A tiny, randomly initialised BERT, so that tests need no download."""

import string

CHARACTERS = "我你他很不太真好差吃难喝快慢送餐饭菜味道喜欢讨厌棒烂的了是，。！"


def tiny_bert(
    folder, auto_class="AutoModelForMaskedLM", *, texts=(), labels=None, max_length=64, **config
):
    """Save one in `folder`, which is returned. It knows `CHARACTERS` and those of `texts`."""
    import torch
    import transformers

    known = set(CHARACTERS + string.ascii_lowercase + string.digits + "".join(texts).lower())
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    tokens += sorted(char for char in known if not char.isspace())
    tokens += [f"##{letter}" for letter in string.ascii_lowercase]
    if labels:
        config["id2label"] = dict(enumerate(labels))
        config["label2id"] = {label: index for index, label in enumerate(labels)}
    sizes = {
        "vocab_size": len(tokens),
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 64,
        "max_position_embeddings": max_length,
        # Large enough that different texts get visibly different answers.
        "initializer_range": 0.2,
    }
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = getattr(transformers, auto_class).from_config(
            transformers.BertConfig(**sizes | config)
        )
    model.save_pretrained(folder)
    vocabulary = {token: index for index, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary, model_max_length=max_length).save_pretrained(
        folder
    )
    return folder

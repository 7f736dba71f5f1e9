"""The one place that loads a Hugging Face model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from zhadv.core.errors import ZhadvError, import_extra
from zhadv.core.files import PathLike


@contextmanager
def quiet_transformers() -> Iterator[Any]:
    """Yield the library, with its loading reports and progress bars off meanwhile."""
    transformers = import_extra("transformers", "bert")
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield transformers
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def load_pretrained(
    auto_class_name: str,
    name: PathLike,
    device: str = "auto",
    *,
    complete: bool = False,
    rough: bool = False,
    **options: Any,
) -> tuple[Any, Any]:
    """The tokenizer and the model, ready to predict. Code that comes with a model is never run.

    transformers fills missing weights with random ones; `complete` makes that an error. `rough`
    trades the last digits for speed, where the hardware has bfloat16.
    """
    from zhadv.models.device import has_fast_bfloat16, pick_device

    name, where = os.fspath(name), pick_device(device)
    dtype = "bfloat16" if rough and has_fast_bfloat16(where) else "float32"
    with quiet_transformers() as transformers:
        try:
            model, loading = getattr(transformers, auto_class_name).from_pretrained(
                name,
                trust_remote_code=False,
                output_loading_info=True,
                dtype=dtype,
                **options,
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except Exception as error:  # The hub, the parsers and torch each raise their own kinds.
            raise ZhadvError(
                f"Cannot load the Hugging Face model {name!r}: {error}\n"
                "Name a model folder, or a model on the hub (HF_ENDPOINT selects a mirror)."
            ) from error
    if complete and (missing := sorted(loading["missing_keys"])):
        raise ZhadvError(
            f"{name!r} was not trained for this task: it lacks {', '.join(missing[:3])}, "
            "so its answers would be random."
        )
    # With no tokenizer files, transformers makes a tokenizer that knows no words.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ZhadvError(f"{name!r} has no tokenizer. Save the tokenizer in the model's folder.")
    return tokenizer, model.to(where).eval()

"""A Hugging Face sequence classifier, from a folder or the hub."""

from pathlib import Path

from zhadv.core.files import read_json
from zhadv.core.victim import Victim
from zhadv.core.victim_spec import VictimSpec
from zhadv.models.hub.loading import load_pretrained
from zhadv.models.hub.transformer_victim import TransformerVictim
from zhadv.models.manifest import MANIFEST
from zhadv.models.training_rows import TrainingRows, read_training_rows
from zhadv.plugins.victims.folder import open_folder
from zhadv.plugins.victims.wrapped import unwrapped

# Texts are sorted by length within a call, so the more there are, the less is padding.
TEXTS_PER_CALL = 1024


class HuggingFaceVictim(TransformerVictim):
    training_rows = TrainingRows()

    def was_trained_on(self, text: str) -> bool:
        return text in self.training_rows


def open_hugging_face(argument: str, spec: VictimSpec) -> Victim:
    manifest = Path(argument) / MANIFEST
    if manifest.is_file() and "settings" in read_json(manifest):
        # zhadv wrote this folder. Its restorer and its length limit are parts of the model.
        victim = open_folder(argument, spec)
        model = unwrapped(victim)
        model = getattr(model, "main", model)  # of a pair
        if spec.max_length and isinstance(model, TransformerVictim):
            model.max_length = min(model.max_length, spec.max_length)
        return victim
    tokenizer, network = load_pretrained(
        "AutoModelForSequenceClassification", argument, spec.device, complete=True
    )
    # Many multi-label models leave `problem_type` unset, so the user can say it for them.
    multi_label = True if spec.output == "sigmoids" else None
    victim = HuggingFaceVictim(
        tokenizer, network, multi_label=multi_label, max_length=spec.max_length
    )
    victim.batches_at_once = max(1, TEXTS_PER_CALL // (spec.batch_size or victim.batch_size))
    victim.training_rows = read_training_rows(argument)
    return victim

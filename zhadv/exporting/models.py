"""The contents of a trained or hardened model's package."""

import re
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from zhadv.core.errors import import_extra
from zhadv.core.files import read_json, write_json
from zhadv.core.train_settings import NETWORKS, TRAIN_VECTORS, TrainSettings
from zhadv.exporting.contents import Contents
from zhadv.exporting.restorers import carried_restorer
from zhadv.models.classifiers.paired import PairedClassifier
from zhadv.models.folder import load_classifier
from zhadv.plugins.victims.folder import DEFENCE, defended, named_defence
from zhadv.runtime.classifiers.onnx_models import GRAPH
from zhadv.runtime.classifiers.paired import PARTNER
from zhadv.runtime.exported import CLASSIFIER, NAMED_DEFENCE, Description, Engine
from zhadv.runtime.hardened import GUARD, RESTORER, load_guard, load_reader
from zhadv.runtime.reader import READER

#: Copied as they are. Nothing else is, so the hashes of the training rows stay behind.
COPIED = (PARTNER, RESTORER, READER, GUARD)
_ENGINES: dict[str, Engine] = {
    **dict.fromkeys(NETWORKS, "network"),
    **dict.fromkeys(("linear", "nbsvm"), "linear"),
    "xgboost": "trees",
    "bert": "bert",
}
_LIBRARIES = {"network": ("onnxruntime",), "bert": ("onnxruntime", "tokenizers")}
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


def model_contents(folder: Path) -> Contents:
    model = load_classifier(folder, "cpu")
    settings, labels = model.settings, list(model.labels)
    main = model.main if isinstance(model, PairedClassifier) else model
    engine = _ENGINES[settings.model]
    if engine in _LIBRARIES:
        import_extra("onnxruntime", "export")
    reader, named = load_reader(folder), named_defence(folder)
    first = None
    if named:
        defence = read_json(folder / DEFENCE)["name"]
        first = carried_restorer(named, f"the defence {defence!r} of the model {folder}")
    original = defended(model, load_guard(folder), reader, named)

    def write(data: Path) -> None:
        about = Description(engine, labels, model.multi_label, settings.unit, settings.spelled)
        write_json(data / CLASSIFIER, asdict(about))
        _write_weights(main, engine, data)
        for name in (name for name in COPIED if (folder / name).exists()):
            copy = shutil.copytree if (folder / name).is_dir() else shutil.copyfile
            copy(folder / name, data / name)
        if first:
            first.save(data / NAMED_DEFENCE)

    def predict(texts: list[str]) -> list[dict[str, float]]:
        return [dict(zip(labels, row, strict=True)) for row in original.predict(texts).tolist()]

    hardened = bool(reader or named or _knows_sounds(main, engine))
    cuts_words = engine != "bert" and (settings.unit == "word" or settings.model == "ssu-bg")
    return Contents(
        "model",
        f"a {'hardened' if hardened else 'trained'} {settings.model} model",
        write,
        {"predict": predict},
        (*_LIBRARIES.get(engine, ()), *["rjieba"] * cuts_words),
        hardened,
        tuple(labels),
        model.multi_label,
        _credits(settings),
    )


def _write_weights(model: Any, engine: Engine, data: Path) -> None:
    match engine:
        case "linear":
            model.write_files(data)
        case "trees":
            from zhadv.exporting.trees import write_trees

            write_trees(model, data)
        case "network":
            from zhadv.exporting.networks import write_network

            model.inputs.write(data)
            surface = model.inputs.surface
            write_network(model.network, len(surface.names) if surface else 0, data / GRAPH)
        case "bert":
            from zhadv.exporting.bert import write_bert

            write_bert(model, data)


def _knows_sounds(model: Any, engine: Engine) -> bool:
    """Only `harden` gives a model these. In format version 1, nothing else need show it."""
    if engine == "network":
        return bool(model.vocabulary.traits)
    return engine != "bert" and bool(getattr(model.tfidf, "sounds", True))


def _credits(settings: TrainSettings) -> list[str]:
    """A file is named without its folders, which belong to the user's machine."""
    if settings.model == "bert":
        name = settings.pretrained
        if not _HUB_NAME.fullmatch(name) or Path(name).exists():
            name = _last_part(name)
        return [f"The weights and the tokenizer come from `{name}`, whose licence applies to them."]
    if settings.vectors in (None, TRAIN_VECTORS):
        return []
    name = _last_part(str(settings.vectors))
    return [f"The embeddings began as the vectors in `{name}`, whose licence applies to them."]


def _last_part(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]

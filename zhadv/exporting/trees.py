"""Writes XGBoost's trees as arrays, so that a package needs neither XGBoost nor scipy."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from zhadv.models.classifiers.boosted import BoostedClassifier
from zhadv.runtime.classifiers.trees import TREES, TreeModel, Trees

NO_CHILD = -1


def write_trees(model: BoostedClassifier, folder: Path) -> None:
    model.tfidf.write(folder)
    roots, labels, features, values, children = [], [], [], [], []
    first = 0
    for number, booster in enumerate(model.boosters):
        stored = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
        # A multi-label model has a booster for each label. Otherwise one scores all classes.
        labels += [number + group for group in stored["tree_info"]]
        for tree in stored["trees"]:
            left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
            sides = np.stack([left, right, np.where(tree["default_left"], left, right)])
            children.append(first + np.where(left == NO_CHILD, np.arange(len(left)), sides))
            features.append(np.where(left == NO_CHILD, 0, tree["split_indices"]))
            values += tree["split_conditions"]
            roots.append(first)
            first += len(left)
    trees = Trees(
        np.array(roots),
        np.array(labels),
        np.concatenate(features),
        np.array(values, np.float32),
        np.hstack(children),
        np.zeros(len(model.labels)),
    )
    # Where XGBoost stores the bias depends on its version and objective, so it is measured.
    (bias,) = model.logits([""]) - TreeModel(model.tfidf, trees).logits([""])
    (folder / TREES).write_bytes(save(trees._replace(bias=bias)._asdict()))

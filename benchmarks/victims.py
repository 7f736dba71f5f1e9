"""The benchmarks' victims, each trained once on its half of a training split."""

from common import WORK, half_file, read_pairs

from zhadv.api.training import train
from zhadv.core.train_settings import TrainSettings

SETTINGS = {
    "linear": TrainSettings("linear"),
    "textcnn": TrainSettings("textcnn", unit="char"),
    "bigru": TrainSettings("bigru", unit="word"),
    "bert": TrainSettings("bert", epochs=2, max_length=128, holdout=0),
}
# What a CPU fine-tunes BERT on in a few minutes.
BERT_ROWS = 3200


def victim_folder(data, corpus, name):
    folder = WORK / corpus / "victims" / name
    if not folder.exists():
        rows = read_pairs(half_file(data, corpus, "victim"))
        train(rows[:BERT_ROWS] if name == "bert" else rows, folder, SETTINGS[name])
    return folder

"""The built-in victims."""

from zhadv.plugins.hooks import Register, hookimpl

_VICTIMS = {
    "folder": ("folder:open_folder", "A model folder written by train or harden"),
    "py": ("python:open_python", "A Python function: py:FILE:NAME"),
    "hf": ("hugging_face:open_hugging_face", "A Hugging Face classifier: hf:NAME_OR_FOLDER"),
    "sklearn": ("scikit_learn:PickledVictim", "A pickled scikit-learn pipeline: sklearn:FILE"),
    "keywords": ("keywords:BlockList", "A block list, one keyword per line: keywords:FILE"),
    "matcher": (
        "matcher:MatcherVictim",
        "A block list that also finds disguised words: matcher:FILE",
    ),
    "openai": ("chat:ChatVictim", "A chat model behind an OpenAI-compatible API: openai:MODEL"),
    "http": ("service:ServiceVictim", "Your own JSON service: http://HOST/PATH"),
    "https": ("service:ServiceVictim", "Your own JSON service, over TLS: https://HOST/PATH"),
}


@hookimpl
def zhadv_victims(register: Register) -> None:
    for name, (factory, summary) in _VICTIMS.items():
        register(name, f"{__name__}.{factory}", summary)

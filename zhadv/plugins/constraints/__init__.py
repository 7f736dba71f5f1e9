"""The built-in constraints. The edit rate and the closeness floor always apply."""

from zhadv.plugins.hooks import Register, hookimpl


@hookimpl
def zhadv_constraints(register: Register) -> None:
    for name, summary in (
        ("protected", "Leave URLs, phone and account numbers, and --protect patterns alone"),
        ("antonyms", "Never turn a word into its opposite"),
        ("negation", "Never add, drop or move a negation, and keep its disguises readable"),
        ("numbers", "Never add an amount, or change a number's value or unit"),
        ("legible", "Never let a character of another sound spell a different word"),
        ("banned", "Never make an edit that --bans lists"),
        ("pos", "Keep a replaced word's part of speech"),
        ("similarity", "Keep sentence similarity above --min-similarity"),
    ):
        register(name, f"{__name__}.factories:{name}", summary)

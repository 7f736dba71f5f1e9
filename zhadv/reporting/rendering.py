"""Fills in an HTML template. Users' text stays text, and none of it is invisible."""

from pathlib import Path

import regex
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from zhadv.core.files import replacing
from zhadv.reporting.terminal import percent
from zhadv.reporting.wording import Wording, points, rate_percent

#: Characters that draw nothing, less white space and the joiners that are part of an emoji.
#: The page's script uses it too, so it must mean the same in JavaScript.
INVISIBLE = (
    r"(?![\t\n\r])"
    r"(?!(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}])[\uFE0F\u200D])"
    r"(?!(?<=\uFE0F)\u200D\p{Extended_Pictographic})"
    r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]"
)
_INVISIBLE = regex.compile(INVISIBLE)


def render_page(path: Path, template: str, say: Wording, **values: object) -> None:
    """Write a `template` of assets/ to `path`, as one file that needs nothing else.

    Example:
        render_page(Path("words.html"), "match.html", Wording("zh"), words=words)
    """
    environment = Environment(
        loader=PackageLoader("zhadv.reporting", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.filters |= {"percent": percent, "rate": rate_percent, "points": points}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals["say"] = say
    page = environment.get_template(template).render(values)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")


def _visible(value: object) -> object:
    """A value that is already escaped, such as a command to copy, is left exactly as it is."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return _INVISIBLE.sub(lambda match: f"⟨U+{ord(match[0]):04X}⟩", value)

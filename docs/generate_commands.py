"""Writes commands.md from the commands' own help. A test fails when the page is stale."""

from pathlib import Path

import click

from zhadv.cli.main import COMMANDS, cli

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """# Commands

`python docs/generate_commands.py` writes this page from each command's `--help`.

Results go to standard output or `--out`. Notes and progress go to standard error. `attack`,
`audit`, `augment` and `harden` can read their options from [a file](audit.md#settings-in-a-file).

| Exit code | Meaning |
|---|---|
| 0 | Done |
| 1 | A gate failed, or the victim gave an error for some rows |
| 2 | Bad input or usage, or a file that cannot be written |
| 3 | zhadv crashed, so there is no result |
| 130 | Interrupted |
| 141 | The program that read the output stopped early, as `head` does |
"""


def render():
    widths = {"terminal_width": 100, "max_content_width": 100}
    root = click.Context(cli, info_name="zhadv", **widths, **cli.context_settings)
    sections = [INTRODUCTION]
    for name in COMMANDS:
        command = cli.get_command(root, name)
        text = command.get_help(click.Context(command, root, info_name=name))
        sections.append(f"## {name}\n\n```text\n{text}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")

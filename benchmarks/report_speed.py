"""How quickly a large report is written, opened and searched. Needs chromium on PATH."""

import shutil
import time
from itertools import cycle, islice

from common import WORK, Table, parser, read_pairs, split_file
from playwright.sync_api import sync_playwright

from zhadv.api.attacking import attack
from zhadv.api.reports import report
from zhadv.core.settings import AttackSettings

# Each action is timed until the browser has drawn its result.
ACT = """async ([id, value, event]) => {
  const started = performance.now(), control = document.getElementById(id);
  control.value = value;
  control.dispatchEvent(new Event(event));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""


def keyword_victim(texts):
    return ["1" if any(word in text for word in ("好", "不错", "快")) else "0" for text in texts]


def make_run(data, split, rows):
    """Reviews with a number on each, so that no two texts are the same."""
    path = WORK / "report" / f"{split}-{rows}.jsonl"
    if not path.exists():
        pairs = islice(cycle(read_pairs(split_file(data, "waimai", split))), rows)
        distinct = [(f"{text}{number}", label) for number, (text, label) in enumerate(pairs)]
        settings = AttackSettings(scorer="lexicon", unit="char", rate=0.15)
        attack(distinct, settings, victim=keyword_victim, train=False, out=path)
    return path


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    options = arguments.parse_args()
    table = Table("Rows", "Write s", "MB", "Open s", "First search ms", "Search ms", "Filter ms")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for rows in options.rows:
            run = make_run(options.data, options.split, rows)
            out = run.with_suffix(".html")
            started = time.perf_counter()
            report(run, out)
            written = time.perf_counter() - started
            page = browser.new_page()
            started = time.perf_counter()
            page.goto(out.resolve().as_uri())
            page.wait_for_selector("article")
            opened = time.perf_counter() - started
            actions = [
                ("search", "好", "input"),
                ("search", "好吃", "input"),
                ("strategy", "pinyin", "change"),
            ]
            waits = [float(page.evaluate(ACT, list(action))) for action in actions]
            table.row(rows, written, out.stat().st_size / 1e6, opened, *waits)


if __name__ == "__main__":
    main()

"""The report: one HTML file that needs nothing else."""

from collections.abc import Sequence
from pathlib import Path

from zhadv.auditing.findings import Findings
from zhadv.auditing.results import AuditSummary
from zhadv.data.dataset import IN_MEMORY
from zhadv.reporting.advice import next_steps
from zhadv.reporting.charts import line_charts
from zhadv.reporting.comparing import compare
from zhadv.reporting.examples import PackedExamples
from zhadv.reporting.gate_wording import gate_lines
from zhadv.reporting.glossary import glossary
from zhadv.reporting.heat_map import heat_map
from zhadv.reporting.rendering import INVISIBLE, render_page
from zhadv.reporting.wording import Wording


def write_page(
    path: Path, findings: Sequence[Findings], summary: AuditSummary, say: Wording
) -> None:
    heat_maps = [heat_map(each, place) for place, each in enumerate(findings)]
    examples = PackedExamples(findings, say)
    names = say.victims(summary["victims"])
    render_page(
        path,
        "report.html",
        say,
        **summary,
        names=names,
        in_memory=IN_MEMORY,
        judgements=[compare(summary, change, say) for change in summary["comparisons"]],
        gates=[gate_lines(victim, say) for victim in summary["victims"]],
        charts=[line_charts(each.figures, say) for each in findings],
        heat_maps=heat_maps,
        advice=next_steps(findings, summary, say),
        glossary=glossary(summary["victims"], examples.samples, say),
        examples=examples.for_script(heat_maps) | {"victims": names, "invisible": INVISIBLE},
    )

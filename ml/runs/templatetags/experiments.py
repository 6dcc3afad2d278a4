from typing import Any

from django import template
from django.utils.html import format_html

from ml.runs.experiments import report
from textocr.metrics.bootstrap import Estimate

register = template.Library()
register.filter("tests", report.tests)


@register.filter
def spread(estimate: Estimate) -> str:
    """Its interval, in per cent."""
    low, high = estimate["low"], estimate["high"]
    if low is None or high is None:
        return ""
    return format_html(
        '<small class="spread">{}</small>', _minus(f"{low * 100:.1f} to {high * 100:.1f}")
    )


@register.filter
def points(change: Estimate) -> str:
    return _minus(f"{change['value'] * 100:+.1f}")


@register.inclusion_tag("runs/experiments/bar.html")
def bar(estimate: Estimate) -> dict[str, Any]:
    return {"estimate": estimate, **{k: f"{v:.1%}" for k, v in estimate.items() if v is not None}}


def _minus(text: str) -> str:
    return text.replace("-", "−")

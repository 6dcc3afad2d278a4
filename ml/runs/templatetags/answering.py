from collections import Counter

from django import template

from ml.runs.answering.report import asking, scores_table

register = template.Library()
register.simple_tag(asking)
register.simple_tag(scores_table)


@register.filter
def commonest(answers: list[str]) -> str:
    """The three that most people gave, with how many did."""
    counted = Counter(answers).most_common(3)
    return "; ".join(answer if count == 1 else f"{answer} ×{count}" for answer, count in counted)

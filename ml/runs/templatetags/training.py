from django import template

from ml.runs.services import training_unavailable

register = template.Library()
register.simple_tag(training_unavailable)

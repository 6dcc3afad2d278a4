from django import template

from annotator.importing.buckets import places_allowed

register = template.Library()
register.simple_tag(places_allowed)

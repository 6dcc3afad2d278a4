from importlib import import_module

from celery import current_app
from django.core.handlers.wsgi import WSGIHandler

from workbench.startup import django_setup

django_setup()
# Loaded before gunicorn forks, and not at each worker's first request.
import_module("workbench.urls")
_ = current_app.backend, current_app.connection_for_write().transport
application = WSGIHandler()

from django.urls import path

from core.api import either
from ml.assist import endpoints

urlpatterns = [
    path(
        "api/projects/<int:project_id>/assistance/",
        either(endpoints.assistance_detail, endpoints.assistance_set),
        name="api-assistance",
    ),
    path(
        "api/projects/<int:project_id>/check/",
        either(endpoints.check_detail, endpoints.check_start),
        name="api-check",
    ),
    path("api/jobs/<int:job_id>/help/", endpoints.job_help),
    path("api/jobs/<int:job_id>/word-at/", endpoints.word_at),
    path("api/jobs/<int:job_id>/read/", endpoints.outline_read),
    path("api/jobs/<int:job_id>/snap/", endpoints.outline_snap),
]

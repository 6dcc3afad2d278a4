from django.urls import path

from ml.assist import endpoints

urlpatterns = [
    path("api/projects/<int:project_id>/assistance/", endpoints.assistance, name="api-assistance"),
    path("api/projects/<int:project_id>/check/", endpoints.check, name="api-check"),
    path("api/jobs/<int:job_id>/help/", endpoints.job_help),
    path("api/jobs/<int:job_id>/word-at/", endpoints.word_at),
    path("api/jobs/<int:job_id>/read/", endpoints.read),
    path("api/jobs/<int:job_id>/snap/", endpoints.snap),
]

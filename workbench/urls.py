from django.urls import include, path

from workbench import overview, pages, refusals, unavailable, work

_APPS = (
    "core",
    "annotator",
    "audit",
    "ml.runs",
    "ml.assist",
    "workbench.operations",
    "workbench.reference",
    "workbench.activity",
)

handler400 = refusals.bad_request
handler404 = refusals.not_found
handler500 = unavailable.server_error

urlpatterns = [
    path("", pages.projects, name="projects"),
    path("projects/<int:project_id>/", pages.project, name="project"),
    path("projects/<int:project_id>/settings/", pages.settings, name="settings"),
    path("jobs/<int:job_id>/", work.job_page, name="job"),
    path("api/projects/<int:project_id>/", overview.project_detail),
    path("api/jobs/<int:job_id>/", work.job_detail),
    path("api/projects/<int:project_id>/next-job/", work.job_next, name="api-next-job"),
    path("api/projects/<int:project_id>/upcoming/", work.job_upcoming),
    *(path("", include(f"{app}.urls")) for app in _APPS),
]

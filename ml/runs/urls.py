from django.urls import include, path

from annotator.endpoints.exports import export_list
from core.api import either
from ml.runs import endpoints, pages

_export = "projects/<int:project_id>/exports/<int:number>/"

urlpatterns = [
    path("projects/<int:project_id>/exports/", pages.exports, name="exports"),
    path(
        "api/projects/<int:project_id>/exports/",
        either(export_list, endpoints.export_create),
        name="api-exports",
    ),
    path(_export, pages.export, name="export"),
    path("runs/<int:run_id>/", pages.run, name="run"),
    path(f"api/{_export}runs/", endpoints.runs_queue, name="api-runs"),
    path(
        "api/projects/<int:project_id>/weights/",
        either(endpoints.weights_list, endpoints.weights_upload),
        name="api-weights",
    ),
    path("api/runs/<int:run_id>/", endpoints.run_detail),
    path("api/projects/<int:project_id>/runs/", endpoints.run_list),
    path("api/runs/<int:run_id>/report/", endpoints.run_report),
    path("api/runs/<int:run_id>/cancel/", endpoints.run_cancel, name="api-run-cancel"),
    path("api/runs/<int:run_id>/weights/", endpoints.run_weights, name="api-run-weights"),
    path("api/runs/<int:run_id>/file/", endpoints.run_file, name="api-run-file"),
    path("", include("ml.runs.answering.urls")),
]

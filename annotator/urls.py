from django.urls import include, path

from annotator.endpoints import data, exports, guidelines, imports, jobs
from annotator.pages import data as data_pages
from annotator.pages import work as pages
from core.api import either

_export = "exports/<int:number>/"
_project_api = [
    path(
        "guidelines/",
        either(guidelines.guidelines_detail, guidelines.guidelines_publish),
        name="api-guidelines",
    ),
    path("guidelines/versions/", guidelines.guidelines_versions),
    path("figures/", guidelines.figure_add, name="api-figures"),
    path("images/", data.image_list),
    path("images/filters/", data.image_filters),
    path("bulk/", data.images_change, name="api-bulk"),
    path("statistics/", data.project_statistics),
    path("imports/", either(imports.import_list, imports.import_create), name="api-imports"),
    path("bucket-imports/", imports.import_from_bucket, name="api-bucket-imports"),
    path(_export, exports.export_detail),
    path(f"{_export}statistics/", exports.export_statistics),
    path(f"{_export}changes/", exports.export_changes),
    path(
        f"{_export}downloads/",
        either(exports.download_list, exports.download_request),
        name="api-downloads",
    ),
]
_job_api = [
    path("edits/", jobs.job_edit),
    path("text/", jobs.job_write),
    path("lease/", jobs.job_renew),
    path("submit/", jobs.job_submit),
    path("skip/", jobs.job_skip),
    path("history/", data.job_history),
    path("photo/", jobs.job_photo, name="api-photo"),
    path("preview/", jobs.job_preview, name="api-preview"),
    path("thumbnail/", jobs.job_thumbnail, name="api-thumbnail"),
]

urlpatterns = [
    path("jobs/<int:job_id>/history/", pages.history, name="history"),
    path("projects/<int:project_id>/guidelines/", pages.guidelines, name="guidelines"),
    path("api/figures/<int:figure_id>/", guidelines.figure_file, name="api-figure"),
    path("projects/<int:project_id>/images/", data_pages.images, name="images"),
    path("projects/<int:project_id>/statistics/", data_pages.project_statistics, name="statistics"),
    path(
        f"projects/<int:project_id>/{_export}statistics/",
        data_pages.export_statistics,
        name="export-statistics",
    ),
    path("api/words/<int:row_id>/crop/", data.word_crop, name="api-crop"),
    path("projects/<int:project_id>/import/", pages.imports, name="imports"),
    path(f"projects/<int:project_id>/{_export}changes/", data_pages.changes, name="export-changes"),
    path("api/downloads/<int:download_id>/", exports.download_detail),
    path("api/downloads/<int:download_id>/file/", exports.download_file, name="api-download-file"),
    path("api/projects/<int:project_id>/", include(_project_api)),
    path("api/jobs/<int:job_id>/", include(_job_api)),
    path("api/imports/<int:import_id>/", imports.import_detail, name="api-import"),
    path("api/imports/<int:import_id>/files/", imports.import_add_files),
    path("api/imports/<int:import_id>/start/", imports.import_start, name="api-import-start"),
    path("api/imports/<int:import_id>/discard/", imports.import_discard, name="api-import-discard"),
]

from django.urls import path

from workbench.operations import workers

urlpatterns = [
    path("workers/", workers.page, name="workers"),
    path("api/workers/", workers.worker_list),
]

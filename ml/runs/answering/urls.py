from django.urls import path

from core.api import either
from ml.runs.answering import views

urlpatterns = [
    path("asks/<int:ask_id>/", views.ask, name="ask"),
    path("api/asks/<int:ask_id>/", views.ask_detail),
    path("api/runs/<int:run_id>/asks/", either(views.ask_list, views.ask_create), name="api-asks"),
    path("api/runs/<int:run_id>/photo/", views.run_photo, name="api-run-photo"),
]

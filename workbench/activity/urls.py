from django.urls import path

from workbench.activity import views

urlpatterns = [
    path("activity/", views.site_page, name="activity"),
    path("api/activity/", views.site_activity_list),
    path("projects/<int:project_id>/activity/", views.project_page, name="project-activity"),
    path("api/projects/<int:project_id>/activity/", views.activity_list),
]

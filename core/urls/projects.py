from django.urls import path

from core import endpoints, pages

urlpatterns = [
    path("projects/<int:project_id>/members/", pages.members, name="members"),
    path("api/projects/", endpoints.project_list, name="api-projects"),
    path("api/projects/<int:project_id>/members/", endpoints.member_set, name="api-members"),
    path("api/members/<int:member_id>/", endpoints.member_remove, name="api-member"),
]

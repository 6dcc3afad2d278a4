from django.urls import path

from core.api import either
from core.endpoints import projects, tokens
from core.identity import pages

urlpatterns = [
    path("projects/<int:project_id>/members/", pages.members, name="members"),
    path("tokens/", tokens.page, name="tokens"),
    path("api/tokens/", either(tokens.token_list, tokens.token_create), name="api-tokens"),
    path("api/tokens/<int:token_id>/", tokens.token_revoke, name="api-token"),
    path(
        "api/projects/", either(projects.project_list, projects.project_create), name="api-projects"
    ),
    path(
        "api/projects/<int:project_id>/members/",
        either(projects.member_list, projects.member_set),
        name="api-members",
    ),
    path("api/members/<int:member_id>/", projects.member_remove, name="api-member"),
]

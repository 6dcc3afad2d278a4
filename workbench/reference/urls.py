from django.urls import path

from workbench.reference import views

urlpatterns = [
    path("api-docs/", views.page, name="api-docs"),
    path("api/schema/", views.schema, name="api-schema"),
]

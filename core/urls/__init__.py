from core.urls import accounts, projects, webhooks

urlpatterns = [*accounts.urlpatterns, *projects.urlpatterns, *webhooks.urlpatterns]

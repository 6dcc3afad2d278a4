from core.urls import accounts, projects

urlpatterns = [*accounts.urlpatterns, *projects.urlpatterns]

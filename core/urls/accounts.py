from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy

from core import accounts, pages

_home = reverse_lazy("projects")

urlpatterns = [
    path("setup/<token>/", pages.setup, name="setup"),
    path("sign-in/", auth.LoginView.as_view(template_name="core/sign_in.html"), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path(
        "password/",
        auth.PasswordChangeView.as_view(template_name="core/password.html", success_url=_home),
        name="change-password",
    ),
    path(
        "password/<uidb64>/<token>/",
        auth.PasswordResetConfirmView.as_view(
            template_name="core/password.html",
            success_url=_home,
            post_reset_login=True,
            token_generator=accounts.password_tokens,
        ),
        name="set-password",
    ),
]

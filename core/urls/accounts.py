from django.contrib.auth.views import LogoutView
from django.urls import path

from core.api import either
from core.identity import endpoints, pages, signing_in

_person = "api/people/<int:user_id>/"
_address = either(endpoints.address_propose, endpoints.address_confirm, endpoints.address_remove)

urlpatterns = [
    path("setup/<token>/", signing_in.setup, name="setup"),
    path("sign-in/", signing_in.SignIn.as_view(), name="sign-in"),
    path("sign-in/provider/", signing_in.provider, name="provider"),
    path("sign-in/provider/back/", signing_in.provider_back, name="provider-back"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", signing_in.change_password, name="change-password"),
    path("password/forgotten/", signing_in.forgotten, name="forgotten"),
    path("password/<uidb64>/<token>/", signing_in.SetPassword.as_view(), name="set-password"),
    path("account/", pages.account, name="account"),
    path("people/", pages.everyone, name="people"),
    path("people/<int:user_id>/", pages.person, name="person"),
    path("api/account/", endpoints.account_get),
    path("api/account/email/", _address, name="api-address"),
    path("api/account/identity/", endpoints.identity_unlink, name="api-identity"),
    path("api/people/", either(endpoints.person_list, endpoints.person_add), name="api-people"),
    path(_person, either(endpoints.person_get, endpoints.person_set), name="api-person"),
    path(f"{_person}link/", endpoints.person_link),
    path(f"{_person}mail/", endpoints.person_mail, name="api-person-mail"),
    path("api/members/<int:member_id>/mail/", endpoints.invitation_mail, name="api-member-mail"),
]

from django.db import models

from core.models.people import User


class Identity(models.Model):
    """Who an account is to an OpenID Connect provider."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities", db_index=False)
    issuer = models.CharField()
    subject = models.CharField()
    label = models.CharField()  # only for showing: an address or a name can pass to someone else

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_an_identity"),
            models.UniqueConstraint(fields=["user", "issuer"], name="one_identity_an_issuer"),
        ]


class Attempts(models.Model):
    """How often something has been tried lately. In the database, for all web processes to see."""

    key = models.CharField(primary_key=True)
    count = models.IntegerField()
    until = models.DateTimeField()

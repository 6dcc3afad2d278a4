from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from core.models.people import User


class Token(models.Model):
    """Lets a program act as its user. See `core.tokens`."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens", db_index=False)
    name = models.CharField(max_length=100)
    digest = models.BinaryField(unique=True)  # of its secret
    hint = models.CharField()  # how its secret begins
    created_at = models.DateTimeField(db_default=Now())
    expires_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="token_name")]

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

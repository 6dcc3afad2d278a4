from functools import cached_property
from typing import Any

from django.contrib.auth.models import AbstractUser
from django.contrib.postgres.expressions import ArraySubquery
from django.db import models
from django.db.models.functions import JSONObject, Lower, Now
from django.urls import reverse

from core import compiled


class User(AbstractUser):
    """A superuser is a site admin: they create projects, and are an admin of every one."""

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="user_name_in_any_case")]

    @cached_property
    def roles(self) -> dict[int, "Role"]:
        """By project. Each request loads its user anew, so a change of role counts at once."""
        return {held["project"]: Role(held["role"]) for held in roles_held(self.pk) or ()}


class Project(models.Model):
    name = models.CharField(max_length=100, unique=True)
    created_at = models.DateTimeField(db_default=Now())

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])


class Role(models.TextChoices):
    """Each may do all that those before it may."""

    ANNOTATOR = "annotator"
    AUDITOR = "auditor"
    ADMIN = "admin"

    def covers(self, other: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(other)


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]


@compiled.first
def roles_held(user_id: int) -> models.QuerySet[User, list[dict[str, Any]]]:
    held = Member.objects.filter(user=user_id).values_list(
        JSONObject(project="project", role="role")
    )
    return User.objects.filter(pk=user_id).values_list(ArraySubquery(held), flat=True)

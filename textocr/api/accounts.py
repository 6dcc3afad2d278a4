"""Tokens, projects and their members."""

from typing import Literal, TypedDict

from textocr.api.common import Moment

type RoleName = Literal["annotator", "auditor", "admin"]


class TokenInfo(TypedDict):
    """`hint` is how its secret begins. `used_at` is right to the minute."""

    id: int
    name: str
    hint: str
    created_at: Moment
    expires_at: Moment | None
    used_at: Moment | None


class IssuedToken(TokenInfo):
    """The `secret` is not kept, so no other answer has it."""

    secret: str


class ProjectInfo(TypedDict):
    id: int
    name: str
    url: str


class Overview(ProjectInfo):
    """`counts` is of the project's images by state, for auditors and admins; `own`, of your jobs.

    `returned` and `corrected` are up to 100 of your jobs with feedback. `askable` is the newest
    run that takes questions.
    """

    role: RoleName
    counts: dict[str, int] | None
    own: dict[str, int]
    exam_due: bool
    returned: list[int]
    corrected: list[int]
    askable: int | None


class MemberInfo(TypedDict):
    """`id` is the membership's, and `user` the person's."""

    id: int
    user: int
    username: str
    role: RoleName
    last_login: Moment | None


class Invited(MemberInfo):
    """`invitation` is the path at which someone new sets their password."""

    invitation: str | None

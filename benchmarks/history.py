"""Give an imported project the past that a team's work would have left, in seconds and by SQL.

Its photos are rows that all name one stored file. Its suspects' scores are random.
"""

from typing import Any

from django.db import connection, transaction

from annotator.models import Photo
from core.models import Member, Project, Role, User

_ANNOTATORS, _AUDITORS = 20, 3
_WHEN = "now() - (j.image_id %% 2000) * interval '1 hour'"
_DONE = "j.project_id = %(project)s AND j.state IN ('submitted', 'accepted')"
_STATEMENTS = (
    "SET LOCAL session_replication_role = replica",  # checking the references would take minutes
    """WITH made AS (
           INSERT INTO annotator_photo (sha256, original_file, picture_file, preview_file,
               thumbnail_file, width, height, orientation, fingerprint)
           SELECT i.key, original_file, picture_file, preview_file, thumbnail_file, p.width,
               p.height, 1, hashtextextended(i.key, 0)
           FROM annotator_image i, annotator_photo p
           WHERE i.project_id = %(project)s AND i.photo_id IS NULL AND p.id = %(photo)s
           RETURNING id, sha256)
       UPDATE annotator_image SET photo_id = made.id FROM made
       WHERE key = made.sha256 AND project_id = %(project)s""",
    f"""UPDATE annotator_job j
        SET assignee_id = (%(annotators)s::int[])[1 + image_id %% {_ANNOTATORS}],
            checked = revision, submitted_at = {_WHEN}, suspicion = random(),
            audited = state = 'accepted' AND image_id %% 3 = 0,
            passed_audit = state = 'accepted' AND image_id %% 3 = 0,
            accepted_at = CASE WHEN state = 'accepted' THEN {_WHEN} END
        WHERE {_DONE}""",
    f"""INSERT INTO annotator_transition
            (project_id, job_id, state, holder_id, revision, by_id, note)
        SELECT project_id, id, step, assignee_id, revision, assignee_id, ''
        FROM annotator_job j, unnest(ARRAY['claimed', 'submitted', state]) step WHERE {_DONE}""",
    f"""INSERT INTO annotator_batch (job_id, client_id, revision, author_id, correction)
        SELECT id, gen_random_uuid(), revision, assignee_id, false
        FROM annotator_job j, generate_series(1, 20) WHERE {_DONE}""",
    f"""INSERT INTO audit_submission (project_id, job_id, annotator_id, revision, first, written,
            words, seconds, created_at, chance, drawn, suspicious, outcome, decided_at, faults,
            passed, unread)
        SELECT project_id, id, assignee_id, revision, true, false, word_count, 6 * word_count,
            submitted_at, 0.33, audited OR state = 'submitted', false,
            CASE WHEN audited THEN 'accepted' WHEN state = 'accepted' THEN 'unseen' ELSE '' END,
            accepted_at, audited::int, CASE WHEN audited THEN true END, false
        FROM annotator_job j WHERE {_DONE}""",
    f"""INSERT INTO audit_review (project_id, job_id, revision, final_revision, auditor_id,
            lease_until, verdict, decided_at)
        SELECT project_id, id, revision, revision,
            (%(auditors)s::int[])[1 + image_id %% 7 %% {_AUDITORS}],
            accepted_at, 'accepted', accepted_at
        FROM annotator_job j WHERE {_DONE} AND audited""",
    """INSERT INTO audit_issue (id, project_id, job_id, review_id, submission_id, kind, text,
           author_id)
       SELECT gen_random_uuid(), project_id, job_id, r.id, s.id, 'text', 'Mistyped', auditor_id
       FROM audit_review r JOIN audit_submission s USING (project_id, job_id)
       WHERE project_id = %(project)s""",
    f"""INSERT INTO audit_suspect
            (project_id, job_id, row_id, source, reason, detail, score, proposal)
        SELECT j.project_id, j.id, w.id, 'pre-labeller',
            (ARRAY['text', 'text', 'text', 'loose', 'extra'])[1 + w.id %% 5], 'Read otherwise.',
            random() ^ 12, CASE WHEN w.id %% 10 = 0 THEN jsonb_build_object(
                'points', w.points, 'text', 'read', 'legibility', 'legible', 'vertical', false) END
        FROM annotator_job j JOIN annotator_wordrow w ON w.job_id = j.id WHERE {_DONE}""",
    """INSERT INTO core_activity (project_id, by_id, text)
       SELECT %(project)s, (%(auditors)s::int[])[1], 'Changed the settings'
       FROM generate_series(1, 20000)""",
)


def history_invent(project: Project, photo: Photo) -> None:
    def members(role: Role, count: int) -> list[int]:
        people = [User.objects.create_user(f"{role}-{n}") for n in range(count)]
        Member.objects.bulk_create(Member(project=project, user=u, role=role) for u in people)
        return [user.pk for user in people]

    with connection.cursor() as cursor:
        with transaction.atomic():
            values: dict[str, Any] = {
                "project": project.pk,
                "photo": photo.pk,
                "annotators": members(Role.ANNOTATOR, _ANNOTATORS),
                "auditors": members(Role.AUDITOR, _AUDITORS),
            }
            for statement in _STATEMENTS:
                cursor.execute(statement, values)
        cursor.execute("VACUUM ANALYZE")  # as autovacuum would have, over those months

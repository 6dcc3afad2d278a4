"""A word's job must exist. A foreign key asks that of each row, which is a sixth of an import."""

from django.db import migrations, models

TRIGGERS = """
CREATE OR REPLACE FUNCTION words_have_jobs() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    wanted bigint[] := ARRAY(SELECT DISTINCT job_id FROM added_words);
    present bigint;
BEGIN
    PERFORM FROM annotator_job WHERE id = ANY(wanted) FOR KEY SHARE;
    GET DIAGNOSTICS present = ROW_COUNT;
    IF present < cardinality(wanted) THEN
        RAISE foreign_key_violation USING MESSAGE = 'A word names a job that does not exist.';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER words_have_jobs AFTER INSERT ON annotator_wordrow
    REFERENCING NEW TABLE AS added_words FOR EACH STATEMENT EXECUTE FUNCTION words_have_jobs();

CREATE OR REPLACE FUNCTION words_keep_jobs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' OR EXISTS (SELECT FROM annotator_wordrow WHERE job_id = OLD.id) THEN
        RAISE foreign_key_violation USING MESSAGE = 'A word cannot be parted from its job.';
    END IF;
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER words_keep_jobs AFTER DELETE ON annotator_job
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION words_keep_jobs();
CREATE TRIGGER words_keep_jobs AFTER UPDATE OF job_id ON annotator_wordrow
    FOR EACH ROW WHEN (OLD.job_id <> NEW.job_id) EXECUTE FUNCTION words_keep_jobs();
CREATE TRIGGER jobs_keep_ids AFTER UPDATE OF id ON annotator_job
    FOR EACH ROW WHEN (OLD.id <> NEW.id) EXECUTE FUNCTION words_keep_jobs();
"""


class Migration(migrations.Migration):
    dependencies = [("annotator", "0001_initial")]

    operations = [
        migrations.AlterField(
            model_name="wordrow",
            name="job",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=models.CASCADE,
                related_name="word_rows",
                to="annotator.job",
            ),
        ),
        migrations.AlterField(
            model_name="spelling",
            name="project",
            field=models.ForeignKey(
                db_constraint=False, db_index=False, on_delete=models.CASCADE, to="core.project"
            ),
        ),
        migrations.RunSQL([TRIGGERS], ["DROP FUNCTION words_have_jobs, words_keep_jobs CASCADE"]),
    ]

import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.datetime
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('annotator', '0001_initial'),
        ('core', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Policy',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='core.project')),
                ('audit_rate', models.FloatField(default=0.2)),
                ('gold_rate', models.FloatField(default=0.05)),
                ('exam_images', models.PositiveSmallIntegerField(default=3)),
                ('pass_mark', models.FloatField(default=0.8)),
                ('consensus_share', models.FloatField(default=0)),
                ('consensus_people', models.PositiveSmallIntegerField(default=2)),
                ('answers', models.PositiveSmallIntegerField(default=10)),
            ],
        ),
        migrations.CreateModel(
            name='Exam',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('sitting', 'Sitting'), ('passed', 'Passed'), ('failed', 'Failed'), ('waived', 'Waived')], default='sitting')),
                ('images', models.PositiveSmallIntegerField(default=0)),
                ('score', models.FloatField(null=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='core.project')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='exams', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Issue',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('kind', models.CharField()),
                ('word_id', models.UUIDField(null=True)),
                ('place', django.contrib.postgres.fields.ArrayField(base_field=models.FloatField(), null=True, size=None)),
                ('text', models.TextField(default='')),
                ('given', models.JSONField(null=True)),
                ('right', models.JSONField(null=True)),
                ('created_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='issues', to='annotator.job')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='core.project')),
            ],
        ),
        migrations.CreateModel(
            name='Reply',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('text', models.TextField()),
                ('created_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('issue', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='replies', to='audit.issue')),
            ],
        ),
        migrations.CreateModel(
            name='Review',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveIntegerField()),
                ('final_revision', models.PositiveIntegerField(null=True)),
                ('lease_until', models.DateTimeField()),
                ('verdict', models.CharField(choices=[('accepted', 'Accepted'), ('returned', 'Returned'), ('corrected', 'Corrected')], default='')),
                ('decided_at', models.DateTimeField(null=True)),
                ('auditor', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='reviews', to='annotator.job')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='core.project')),
            ],
        ),
        migrations.AddField(
            model_name='issue',
            name='review',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='issues', to='audit.review'),
        ),
        migrations.CreateModel(
            name='Submission',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveIntegerField()),
                ('first', models.BooleanField()),
                ('written', models.BooleanField(default=False)),
                ('words', models.PositiveIntegerField()),
                ('seconds', models.FloatField()),
                ('created_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('chance', models.FloatField(default=1)),
                ('drawn', models.BooleanField(default=True)),
                ('suspicious', models.BooleanField(default=False)),
                ('outcome', models.CharField(choices=[('accepted', 'Accepted'), ('returned', 'Returned'), ('unseen', 'Unseen'), ('graded', 'Graded'), ('compared', 'Compared')], default='')),
                ('decided_at', models.DateTimeField(null=True)),
                ('faults', models.PositiveIntegerField(default=0)),
                ('passed', models.BooleanField(null=True)),
                ('agreement', django.contrib.postgres.fields.ArrayField(base_field=models.PositiveIntegerField(), null=True, size=None)),
                ('unread', models.BooleanField(default=False)),
                ('annotator', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='submissions', to='annotator.job')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='core.project')),
            ],
        ),
        migrations.AddField(
            model_name='issue',
            name='submission',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='issues', to='audit.submission'),
        ),
        migrations.CreateModel(
            name='Suspect',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('pre-labeller', 'Prelabeller'), ('spotter', 'Spotter'), ('answers', 'Answers'), ('consensus', 'Consensus')])),
                ('reason', models.CharField()),
                ('detail', models.TextField()),
                ('proposal', models.JSONField(null=True)),
                ('score', models.FloatField()),
                ('dismissed_by', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='suspects', to='annotator.job')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='core.project')),
                ('row', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='suspect', to='annotator.wordrow')),
            ],
        ),
        migrations.CreateModel(
            name='Trial',
            fields=[
                ('job', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='trial', serialize=False, to='annotator.job')),
                ('gold_revision', models.PositiveIntegerField()),
                ('planted', models.JSONField(null=True)),
                ('swallowed', models.PositiveSmallIntegerField(default=0)),
                ('exam', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='trials', to='audit.exam')),
                ('gold_job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.job')),
            ],
        ),
        migrations.AddConstraint(
            model_name='review',
            constraint=models.UniqueConstraint(condition=models.Q(('verdict', '')), fields=('job',), name='one_open_review'),
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(fields=['project', 'created_at'], name='submission_dates'),
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(condition=models.Q(('passed__isnull', False)), fields=['project', 'annotator', 'written', '-decided_at'], name='submission_record'),
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(condition=models.Q(('unread', True)), fields=['project', 'annotator'], name='submission_unread'),
        ),
        migrations.AddIndex(
            model_name='suspect',
            index=models.Index(condition=models.Q(('dismissed_by', None)), fields=['project', '-score', 'id'], name='suspect_queue'),
        ),
        migrations.AddIndex(
            model_name='suspect',
            index=models.Index(condition=models.Q(('dismissed_by', None), ('score__gte', 0.15)), fields=['project', 'reason', '-score', 'id'], name='suspect_reasons'),
        ),
    ]

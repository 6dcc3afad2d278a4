import annotator.models
import django.contrib.postgres.fields
import django.contrib.postgres.functions
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.db.models.functions.datetime
import django.db.models.functions.text
from django.conf import settings
from django.contrib.postgres.operations import TrigramExtension
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('core', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        TrigramExtension(),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigIntegerField(default=annotator.models.job_id_new, primary_key=True, serialize=False)),
                ('kind', models.CharField(choices=[('main', 'Main'), ('opinion', 'Opinion'), ('test', 'Test'), ('question', 'Question'), ('answer', 'Answer'), ('caption', 'Caption')], default='main')),
                ('state', models.CharField(choices=[('open', 'Open'), ('claimed', 'Claimed'), ('returned', 'Returned'), ('submitted', 'Submitted'), ('accepted', 'Accepted'), ('skipped', 'Skipped'), ('removed', 'Removed')], default='open')),
                ('lease_until', models.DateTimeField(null=True)),
                ('priority', models.PositiveIntegerField(default=0)),
                ('state_before_removal', models.CharField(default='')),
                ('submitted_at', models.DateTimeField(null=True)),
                ('accepted_at', models.DateTimeField(null=True)),
                ('audited', models.BooleanField(default=False)),
                ('passed_audit', models.BooleanField(default=False)),
                ('assisted', models.BooleanField(default=False)),
                ('prelabelled', models.BooleanField(default=False)),
                ('touched_at', models.DateTimeField(null=True)),
                ('active_seconds', models.FloatField(default=0)),
                ('checked', models.IntegerField(default=-1)),
                ('suspicion', models.FloatField(default=0)),
                ('times_returned', models.PositiveIntegerField(default=0)),
                ('revision', models.PositiveIntegerField(default=0)),
                ('word_count', models.PositiveIntegerField(default=0)),
                ('words_made', models.PositiveIntegerField(default=0)),
                ('text', models.TextField(default='')),
                ('prompt', models.TextField(default='')),
                ('assignee', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Photo',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sha256', models.CharField(unique=True)),
                ('original_file', models.CharField()),
                ('picture_file', models.CharField()),
                ('preview_file', models.CharField()),
                ('thumbnail_file', models.CharField()),
                ('width', models.PositiveIntegerField()),
                ('height', models.PositiveIntegerField()),
                ('orientation', models.PositiveSmallIntegerField()),
                ('fingerprint', models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name='ProjectTally',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='core.project')),
                ('counts', models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name='Export',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('started_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('state', models.CharField(choices=[('draft', 'Draft'), ('queued', 'Queued'), ('running', 'Running'), ('succeeded', 'Succeeded'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='queued')),
                ('holder', models.UUIDField(null=True)),
                ('lease_until', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('deaths', models.PositiveSmallIntegerField(default=0)),
                ('stage', models.CharField(default='')),
                ('done', models.PositiveIntegerField(default=0)),
                ('total', models.PositiveIntegerField(default=0)),
                ('error', models.TextField(default='')),
                ('number', models.PositiveIntegerField()),
                ('counts', models.JSONField(null=True)),
                ('guidelines', models.PositiveIntegerField(default=1)),
                ('errors', models.JSONField(null=True)),
                ('train', models.CharField(default='')),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='core.project')),
            ],
        ),
        migrations.CreateModel(
            name='Download',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('started_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('state', models.CharField(choices=[('draft', 'Draft'), ('queued', 'Queued'), ('running', 'Running'), ('succeeded', 'Succeeded'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='queued')),
                ('holder', models.UUIDField(null=True)),
                ('lease_until', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('deaths', models.PositiveSmallIntegerField(default=0)),
                ('stage', models.CharField(default='')),
                ('done', models.PositiveIntegerField(default=0)),
                ('total', models.PositiveIntegerField(default=0)),
                ('error', models.TextField(default='')),
                ('packing', models.JSONField()),
                ('file', models.CharField(default='')),
                ('size', models.BigIntegerField(default=0)),
                ('sha256', models.CharField(default='')),
                ('findings', models.JSONField(default=dict)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='core.project')),
                ('export', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='downloads', to='annotator.export')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Figure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('file', models.CharField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='figures', to='core.project')),
            ],
        ),
        migrations.CreateModel(
            name='Guidelines',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('created_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='guidelines', to='core.project')),
            ],
        ),
        migrations.CreateModel(
            name='ImageBatch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='batches', to='core.project')),
            ],
        ),
        migrations.CreateModel(
            name='Image',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=16)),
                ('name', models.CharField()),
                ('path', models.CharField()),
                ('width', models.PositiveIntegerField(null=True)),
                ('height', models.PositiveIntegerField(null=True)),
                ('split', models.CharField(default='')),
                ('licence', models.CharField(default='')),
                ('frame', models.CharField(default='')),
                ('tags', django.contrib.postgres.fields.ArrayField(base_field=models.CharField(), default=list, size=None)),
                ('gold', models.CharField(default='')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='images', to='core.project')),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='annotator.imagebatch')),
                ('photo', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to='annotator.photo')),
            ],
        ),
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('started_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('state', models.CharField(choices=[('draft', 'Draft'), ('queued', 'Queued'), ('running', 'Running'), ('succeeded', 'Succeeded'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='queued')),
                ('holder', models.UUIDField(null=True)),
                ('lease_until', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('deaths', models.PositiveSmallIntegerField(default=0)),
                ('stage', models.CharField(default='')),
                ('done', models.PositiveIntegerField(default=0)),
                ('total', models.PositiveIntegerField(default=0)),
                ('error', models.TextField(default='')),
                ('options', models.JSONField()),
                ('preview', models.BooleanField(default=False)),
                ('result', models.JSONField(null=True)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='core.project')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='JobTally',
            fields=[
                ('job', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='tally', serialize=False, to='annotator.job')),
                ('counts', models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name='job',
            name='image',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='annotator.image'),
        ),
        migrations.AddField(
            model_name='job',
            name='project',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='core.project'),
        ),
        migrations.AddField(
            model_name='job',
            name='question',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='annotator.job'),
        ),
        migrations.CreateModel(
            name='Caption',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('withdrawn', models.BooleanField(default=False)),
                ('image', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='captions', to='annotator.image')),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.job')),
            ],
        ),
        migrations.CreateModel(
            name='Batch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('client_id', models.UUIDField()),
                ('revision', models.PositiveIntegerField()),
                ('correction', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='batches', to='annotator.job')),
            ],
        ),
        migrations.CreateModel(
            name='ExportItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveIntegerField()),
                ('key', models.CharField()),
                ('licence', models.CharField()),
                ('split', models.CharField()),
                ('name', models.CharField()),
                ('width', models.PositiveIntegerField(null=True)),
                ('height', models.PositiveIntegerField(null=True)),
                ('question_ids', django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
                ('caption_ids', django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
                ('leaked', models.BooleanField()),
                ('export', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='annotator.export')),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='annotator.job')),
                ('photo', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to='annotator.photo')),
            ],
        ),
        migrations.CreateModel(
            name='Question',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('answers', django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ('given_id', models.BigIntegerField(null=True)),
                ('withdrawn', models.BooleanField(default=False)),
                ('image', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='questions', to='annotator.image')),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.job')),
            ],
        ),
        migrations.CreateModel(
            name='Spelling',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.CharField()),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='core.project')),
            ],
        ),
        migrations.CreateModel(
            name='Transition',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('open', 'Open'), ('claimed', 'Claimed'), ('returned', 'Returned'), ('submitted', 'Submitted'), ('accepted', 'Accepted'), ('skipped', 'Skipped'), ('removed', 'Removed')])),
                ('revision', models.PositiveIntegerField()),
                ('note', models.TextField()),
                ('at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('by', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('holder', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='transitions', to='annotator.job')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='core.project')),
            ],
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField()),
                ('file', models.CharField()),
                ('size', models.BigIntegerField()),
                ('task', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='annotator.import')),
            ],
        ),
        migrations.CreateModel(
            name='WordRow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('word_id', models.UUIDField(db_default=django.contrib.postgres.functions.RandomUUID())),
                ('position', models.PositiveIntegerField()),
                ('added', models.PositiveIntegerField()),
                ('closed', models.PositiveIntegerField(null=True)),
                ('points', django.contrib.postgres.fields.ArrayField(base_field=models.FloatField(), size=None)),
                ('text', models.CharField()),
                ('legibility', models.CharField()),
                ('vertical', models.BooleanField()),
                ('source', models.CharField(choices=[('drawn', 'Drawn'), ('imported', 'Imported'), ('suggested', 'Suggested')])),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='word_rows', to='annotator.job')),
                ('project', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, to='core.project')),
            ],
        ),
        migrations.AddConstraint(
            model_name='export',
            constraint=models.UniqueConstraint(fields=('project', 'number'), name='export_number'),
        ),
        migrations.AddConstraint(
            model_name='guidelines',
            constraint=models.UniqueConstraint(fields=('project', 'version'), name='one_version'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['project', 'state', '-priority', 'image', 'id'], name='job_queue'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['project', 'image'], name='job_list'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['assignee', 'project', 'state'], name='job_own'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(condition=models.Q(('state', 'submitted')), fields=['project', '-suspicion', 'submitted_at', 'image'], name='job_audit_queue'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(condition=models.Q(('kind', 'main'), ('state__in', ('submitted', 'accepted')), models.Q(('checked', models.F('revision')), _negated=True)), fields=['project', 'state', 'submitted_at'], name='job_unchecked'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(condition=models.Q(('prelabelled', False), ('state', 'open'), ('word_count', 0)), fields=['project', '-priority', 'image', 'id'], name='job_unread'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(condition=models.Q(('lease_until__isnull', False)), fields=['project', 'lease_until'], name='job_leased'),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(condition=models.Q(('kind', 'main')), fields=('image',), name='one_main_job'),
        ),
        migrations.AddConstraint(
            model_name='batch',
            constraint=models.UniqueConstraint(fields=('job', 'author', 'client_id'), name='batch_once'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(condition=models.Q(('tags', []), _negated=True), fields=['project'], name='image_tagged'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(condition=models.Q(('gold', ''), _negated=True), fields=['project', 'gold'], name='image_gold'),
        ),
        migrations.AddConstraint(
            model_name='image',
            constraint=models.UniqueConstraint(fields=('project', 'key'), name='one_image_per_key'),
        ),
        migrations.AddIndex(
            model_name='exportitem',
            index=models.Index(fields=['export', 'job'], name='export_pins'),
        ),
        migrations.AddIndex(
            model_name='exportitem',
            index=models.Index(fields=['export', 'id'], name='export_order'),
        ),
        migrations.AddIndex(
            model_name='spelling',
            index=models.Index(models.F('project'), django.db.models.functions.text.Length('text'), models.F('text'), name='spelling_order'),
        ),
        migrations.AddIndex(
            model_name='spelling',
            index=django.contrib.postgres.indexes.GinIndex(fields=['text'], name='spelling_trigrams', opclasses=['gin_trgm_ops']),
        ),
        migrations.AddIndex(
            model_name='transition',
            index=models.Index(condition=models.Q(('by__isnull', False)), fields=['project', '-id'], name='transition_newest'),
        ),
        migrations.AddIndex(
            model_name='transition',
            index=models.Index(condition=models.Q(('by__isnull', False)), fields=['project', 'by', '-id'], name='transition_of_person'),
        ),
        migrations.AddIndex(
            model_name='wordrow',
            index=models.Index(models.F('project'), django.db.models.functions.text.Lower('text'), models.F('id'), condition=models.Q(('closed', None), models.Q(('text', ''), _negated=True)), name='word_text'),
        ),
    ]

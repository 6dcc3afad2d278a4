import django.db.models.deletion
import django.db.models.functions.datetime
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
            name='Run',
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
                ('model', models.CharField(choices=[('spotter', 'Mask TextSpotter v3'), ('pixelm4c', 'PixelM4C')])),
                ('preset', models.CharField()),
                ('seed', models.PositiveIntegerField(default=0)),
                ('curve', models.JSONField(default=list)),
                ('checkpoint_file', models.CharField(default='')),
                ('weights_file', models.CharField(default='')),
                ('metrics', models.JSONField(null=True)),
                ('facts', models.JSONField(default=list)),
                ('examples', models.JSONField(default=list)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('export', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='annotator.export')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='core.project')),
                ('spotter', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='readers', to='runs.run')),
            ],
            options={
                'abstract': False,
            },
        ),
    ]

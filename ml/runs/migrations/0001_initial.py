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
                ('model', models.CharField(choices=[('spotter', 'Mask TextSpotter v3'), ('crnn', 'CRNN'), ('rosetta', 'Rosetta'), ('starnet', 'STAR-Net'), ('attn', 'TPS-ResNet-BiLSTM-Attn'), ('pixelm4c', 'PixelM4C'), ('captioner', 'PixelM4C-Captioner')])),
                ('preset', models.CharField()),
                ('options', models.JSONField(default=dict)),
                ('ends_at', models.DateTimeField(null=True)),
                ('validation', models.JSONField(default=list)),
                ('curve', models.JSONField(default=list)),
                ('checkpoint_file', models.CharField(default='')),
                ('weights_file', models.CharField(default='')),
                ('metrics', models.JSONField(null=True)),
                ('facts', models.JSONField(default=list)),
                ('examples', models.JSONField(default=list)),
                ('report', models.JSONField(default=dict)),
                ('files', models.JSONField(default=dict)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('export', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='annotator.export')),
                ('mixed', models.ManyToManyField(related_name='+', to='annotator.export')),
                ('parent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='runs.run')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='core.project')),
                ('spotter', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='readers', to='runs.run')),
                ('tested_on', models.ManyToManyField(related_name='+', to='annotator.export')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Ask',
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
                ('text', models.CharField()),
                ('reply', models.JSONField(null=True)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='annotator.exportitem')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='core.project')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='asks', to='runs.run')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='StoredWeights',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField()),
                ('file', models.CharField()),
                ('model', models.CharField(choices=[('spotter', 'Mask TextSpotter v3'), ('crnn', 'CRNN'), ('rosetta', 'Rosetta'), ('starnet', 'STAR-Net'), ('attn', 'TPS-ResNet-BiLSTM-Attn'), ('pixelm4c', 'PixelM4C'), ('captioner', 'PixelM4C-Captioner')])),
                ('alphabet', models.PositiveSmallIntegerField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='core.project')),
            ],
        ),
        migrations.AddField(
            model_name='run',
            name='start_file',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to='runs.storedweights'),
        ),
    ]

from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models
from django.db.models.functions import Now


class Migration(migrations.Migration):
    dependencies = [("core", "0004_sign_ins")]

    operations = [
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("host", models.CharField()),
                ("process", models.PositiveIntegerField()),
                ("queues", ArrayField(base_field=models.CharField(), size=None)),
                ("device", models.CharField()),
                ("version", models.CharField()),
                ("doing", models.CharField(default="")),
                ("started_at", models.DateTimeField(db_default=Now())),
                ("seen_at", models.DateTimeField(db_default=Now())),
            ],
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotator", "0002_word_job_triggers")]

    operations = [
        migrations.AddField(
            model_name="jobtally", name="shelved_at", field=models.PositiveIntegerField(null=True)
        ),
    ]

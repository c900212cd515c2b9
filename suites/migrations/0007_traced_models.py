from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("suites", "0006_trace_share"),
    ]

    operations = [
        migrations.AddField(
            model_name="suite",
            name="traced_models",
            field=models.JSONField(null=True),
        ),
    ]

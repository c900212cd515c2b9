from collections import defaultdict
from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def record_deals(apps: Any, editor: Any) -> None:
    """A case was dealt among the models that have items on it, and the unstopped ones whose outputs it has seen."""
    deals, outputs = apps.get_model("annotation", "Deal"), apps.get_model("runner", "Output").objects
    links = apps.get_model("grading", "SampleRun").objects
    for queue in apps.get_model("annotation", "Queue").objects.filter(pair_share__lt=1):
        items = apps.get_model("annotation", "Item").objects.filter(queue=queue).exclude(sample_case=None)
        among, places = defaultdict(set), {}
        for case, place, *pair in items.values_list(
            "case", "sample_case", "pair__a__run__model", "pair__b__run__model"
        ):
            among[case].update(pair)
            places[case] = place
        going = links.filter(sample=queue.sample_id).exclude(run__model__in=queue.stopped_models)
        for run, model, last in going.values_list("run", "run__model", "last_output"):
            for pk, case in outputs.filter(run=run).exclude(status="error").values_list("pk", "case"):
                if last is None or pk <= last:
                    among[case].add(model)
        rows = (deals(place_id=place, among=sorted(among[case])) for case, place in places.items())
        deals.objects.bulk_create(rows, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0016_inferred_models"),
        ("grading", "0006_announcements"),
    ]

    operations = [
        migrations.CreateModel(
            name="Deal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("among", models.JSONField()),
                (
                    "place",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="grading.samplecase"
                    ),
                ),
            ],
        ),
        migrations.RunPython(record_deals, migrations.RunPython.noop),
    ]

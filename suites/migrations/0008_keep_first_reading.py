from typing import Any

from django.db import migrations


def keep_first_reading(apps: Any, schema_editor: Any) -> None:
    """Files that the first release read would otherwise seem to have drifted. It stored no checklists."""
    entries = apps.get_model("suites", "VersionCase").objects
    for version in apps.get_model("suites", "SuiteVersion").objects.filter(origin__isnull=False):
        if version.origin and not entries.filter(version=version).exclude(case__checklist=[]).exists():
            version.origin["first_reading"] = True
            version.save(update_fields=["origin"])


class Migration(migrations.Migration):
    dependencies = [("suites", "0007_traced_models")]

    operations = [migrations.RunPython(keep_first_reading, migrations.RunPython.noop)]

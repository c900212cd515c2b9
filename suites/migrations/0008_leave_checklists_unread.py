from typing import Any

from django.db import migrations


def leave_checklists_unread(apps: Any, schema_editor: Any) -> None:
    """A version that was added without its files' checklist column would otherwise seem to have drifted."""
    entries = apps.get_model("suites", "VersionCase").objects
    for version in apps.get_model("suites", "SuiteVersion").objects.filter(origin__isnull=False):
        if version.origin and not entries.filter(version=version).exclude(case__checklist=[]).exists():
            version.origin["mapping"] = {"checklist": "", **version.origin.get("mapping", {})}
            version.save(update_fields=["origin"])


class Migration(migrations.Migration):
    dependencies = [("suites", "0007_traced_models")]

    operations = [migrations.RunPython(leave_checklists_unread, migrations.RunPython.noop)]

"""What changed between two versions of a rubric, in words."""

from suites.rubrics.spec import Rubric

_PARTS = {
    "description": "description",
    "levels": "wording of points",
    "weight": "weight",
    "applies_to": "cases",
}


def changes(old: Rubric, new: Rubric) -> list[str]:
    before = {criterion.name: criterion for criterion in old.criteria}
    after = {criterion.name: criterion for criterion in new.criteria}
    found = [f"Scale is now {new.scale.min} to {new.scale.max}"] if old.scale != new.scale else []
    found += [f"Removed {name}" for name in before if name not in after]
    for name, criterion in after.items():
        if name not in before:
            found.append(f"Added {name}")
        elif parts := [
            word for part, word in _PARTS.items() if getattr(criterion, part) != getattr(before[name], part)
        ]:
            found.append(f"Changed {name}: {', '.join(parts)}")
    if [name for name in before if name in after] != [name for name in after if name in before]:
        found.append("Put the criteria in a new order")
    return found

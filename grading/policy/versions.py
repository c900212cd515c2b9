"""Saving and finding a project's policies."""

from dataclasses import dataclass
from typing import Any

import yaml
from django.db import IntegrityError, transaction

from evalsite import ledger
from evalsite.errors import Conflict, NotFound, Refusal
from evalsite.files.yaml_files import parse_yaml
from evalsite.models.accounts import User
from evalsite.models.projects import Project
from evalsite.text.names import checked_name
from grading.models.policies import DefaultPolicy, PolicyVersion
from grading.policy.spec import DEFAULT_PRESET, PRESETS, PolicySpec, preset


@dataclass(frozen=True)
class PolicyDetail:
    name: str
    version: int
    default: bool
    policy: PolicySpec


def describe(policy: PolicyVersion) -> PolicyDetail:
    return PolicyDetail(policy.name, policy.version, policy.name == default_name(policy.project), policy.spec)


def parse_policy(text: str) -> PolicySpec:
    return parse_yaml(text, PolicySpec, "policy")


def policy_yaml(spec: PolicySpec, *, quality_only: bool = False) -> str:
    """`quality_only` leaves out the keys that play no part in a decision on quality."""

    def whole(value: object) -> object:
        if isinstance(value, dict):
            return {key: whole(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(whole, value))
        return int(value) if isinstance(value, float) and value.is_integer() else value

    unused: dict[str, Any] = {
        "bands": True,
        "flags": True,
        "weights": {"quality", "efficiency", "reliability"},
    }
    data = whole(spec.model_dump(exclude=unused if quality_only else None))
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100)


def newest_version(project: Project, name: str) -> PolicyVersion | None:
    """A preset becomes the project's version 1 on first use, so a later release never changes its reports."""
    versions = project.policies.filter(name=name).order_by("version")
    if (newest := versions.last()) or name not in PRESETS:
        return newest
    try:
        return _store(project, preset(name), 1, None)
    except Conflict:
        return versions.last()


def _store(project: Project, spec: PolicySpec, number: int, by: User | None) -> PolicyVersion:
    try:
        with transaction.atomic():
            content = spec.model_dump(mode="json")
            policy = project.policies.create(name=spec.name, version=number, content=content, created_by=by)
            ledger.record(project.pk, "policy.saved", [policy], actor_id=by.pk if by else None)
    except IntegrityError as error:
        raise Conflict(f"Someone else has just saved policy {spec.name}. Look at theirs first.") from error
    return policy


def add_policy(project: Project, spec: PolicySpec, by: User | None = None) -> PolicyVersion:
    """The policy's next version, or its newest one when nothing has changed."""
    spec = spec.model_copy(update={"name": checked_name(spec.name, "policy")})
    if "@" in spec.name:
        raise Refusal("A policy's name cannot hold @, which picks a version, as in standard@2.")
    newest = newest_version(project, spec.name)
    if newest and newest.spec == spec:
        return newest
    return _store(project, spec, newest.version + 1 if newest else 1, by)


def default_name(project: Project) -> str:
    if chosen := DefaultPolicy.objects.filter(project=project).values_list("name", flat=True).first():
        return chosen
    # A policy stored without `decide_on` dates from a release whose default was `standard`. A project that
    # edited it there had no need to choose it as well.
    edited = project.policies.filter(name="standard", version__gt=1).exclude(content__has_key="decide_on")
    return "standard" if edited.exists() else DEFAULT_PRESET


def policy_named(project: Project, reference: str | None = None) -> PolicyVersion:
    """The newest version of `NAME`, exactly `NAME@VERSION`, or the project's default."""
    name, at, number = (reference or default_name(project)).partition("@")
    newest = newest_version(project, name) if name.isprintable() else None
    if newest is None:
        known = ", ".join(policy.name for policy in newest_policies(project))
        raise NotFound(f"Project {project} has no policy named {name!r}. It has: {known}.")
    if not at:
        return newest
    if number not in map(str, range(1, newest.version + 1)):
        raise NotFound(f"Policy {name} has no version {number!r}. Its newest is {newest.version}.")
    return project.policies.get(name=name, version=int(number))


def newest_policies(project: Project) -> list[PolicyVersion]:
    names = {*PRESETS, *project.policies.values_list("name", flat=True)}
    return [policy for name in sorted(names) if (policy := newest_version(project, name))]


def current_spec(project: Project) -> PolicySpec:
    return policy_named(project).spec


def make_default(project: Project, name: str, by: User | None = None) -> PolicyVersion:
    if "@" in name:
        raise Refusal("The default is always a policy's newest version, so give its name alone.")
    policy = policy_named(project, name)
    with transaction.atomic():
        default, _ = DefaultPolicy.objects.update_or_create(project=project, defaults={"name": policy.name})
        ledger.record(project.pk, "policy.made_default", [default], actor_id=by.pk if by else None)
    return policy

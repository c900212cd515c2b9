"""A policy as the fields of a form, and back. The policy's own schema checks every value."""

from typing import Any

from django import forms

from evalsite.errors import Refusal
from evalsite.files.yaml_files import validate
from evalsite.text.validation import InvalidValues
from grading.policy.bands import MEASURES
from grading.policy.spec import MOST_BUDGETS, Budget, PolicySpec
from grading.policy.versions import parse_policy

NUMBERS = {
    "weights.quality": "Quality",
    "weights.efficiency": "Efficiency",
    "weights.reliability": "Reliability",
    "thresholds.adopt": "Adopt from",
    "thresholds.reject": "Reject below",
    "thresholds.good_answer": "A task is passed from a quality of",
    "thresholds.answered_percent": "Cases that a run must answer, %",
    "thresholds.success_percent": "Valid answers needed to adopt on quality, %",
    "hard_requirements.pass_percent": "Outputs that must pass each hard grader, %",
    "flags.tune_quality_below": "Tune: quality below",
    "flags.tune_efficiency_from": "Tune: with efficiency from",
    "flags.slow_call_ms": "Scale: a call is slow above, ms",
    "flags.slow_calls_percent": "Scale: slow calls above, %",
    "flags.low_multiplier": "Budget: a multiplier is low below",
    "flags.low_multipliers_percent": "Budget: low multipliers above, %",
    "flags.adversarial_band_below": "Adversarial: band below",
    "flags.success_percent_below": "Reliability: success below, %",
}
LIMITS = {"limits.p90_latency_ms": "90th percentile of latency, ms", "limits.cost_per_task": "Cost per task"}
LISTS = {
    "weights.criteria": ("Weights of criteria and code graders", "accuracy: 2"),
    "traffic_mix.shares": ("Share of traffic for each value", "chat: 70"),
    "hard_requirements.graders": ("Pass rate for named graders, %", "valid-json: 99"),
    "hard_requirements.criteria": ("Lowest mean of named criteria, 0 to 5", "accuracy: 4"),
}


def _spelled(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _named_numbers(label: str, text: str) -> dict[str, str]:
    found = {}
    for line in filter(str.strip, text.splitlines()):
        name, colon, number = (part.strip() for part in line.rpartition(":"))
        if not (name and colon) or name in found:
            problem = "repeats a name" if name in found else "should read name: number"
            raise Refusal(f"{label}: the line {line.strip()!r} {problem}.")
        found[name] = number.removesuffix("%").strip()
    return found


def _number_field(label: str, value: float | None, *, unseen: bool = False) -> forms.FloatField:
    widget = forms.NumberInput({"aria-label": label} if unseen else None)
    initial = None if value is None else _spelled(value)
    return forms.FloatField(label=label, initial=initial, required=not unseen, widget=widget)


class PolicyForm(forms.Form):
    """Its fields are named by their path in the policy, and start from `spec`."""

    def __init__(self, spec: PolicySpec, **options: Any) -> None:
        super().__init__(**options)
        data, fields = spec.model_dump(), self.fields
        fields["name"] = forms.CharField(initial=spec.name, help_text="A new name starts a new policy.")
        fields["description"] = forms.CharField(initial=" ".join(spec.description.split()), required=False)
        fields["decide_on"] = forms.ChoiceField(
            initial=spec.decide_on,
            choices=[("quality", "Quality"), ("composite", "The composite")],
            help_text="In the composite, speed and reliability can make up for quality.",
        )
        fields["traffic_mix.tag"] = forms.CharField(label="Tag", initial=spec.traffic_mix.tag)
        fields["default_dimension"] = forms.CharField(
            label="Budget for cases with no dimension",
            initial=spec.default_dimension,
            required=False,
            help_text="One of the dimensions above. Left empty, such cases have no budget.",
        )
        for path, label in (NUMBERS | LIMITS).items():
            section, key = path.split(".")
            fields[path] = _number_field(label, data[section][key])
            fields[path].required = path not in LIMITS
        for path, (label, example) in LISTS.items():
            section, key = path.split(".")
            lines = "\n".join(f"{name}: {_spelled(number)}" for name, number in data[section][key].items())
            widget = forms.Textarea({"rows": min(12, max(2, len(data[section][key])))})
            fields[path] = forms.CharField(
                label=label,
                initial=lines,
                required=False,
                widget=widget,
                help_text=f"One a line, as in {example}",
            )
        for measure in MEASURES:
            for at, edge in enumerate(data["bands"][measure.name]):
                fields[f"bands.{measure.name}.{at}"] = _number_field(
                    f"{measure.label}, band {5 - at}", edge, unseen=True
                )

        # One empty row invites another dimension. A posted form has the rows that it was shown with.
        posted = sum(f"budgets.{row}.name" in self.data for row in range(MOST_BUDGETS + 1))
        budgets: list[tuple[str, dict[str, float]]] = list(data["budgets"].items())
        self.budget_count = posted or len(budgets) + 1
        for row in range(self.budget_count):
            name, budget = budgets[row] if row < len(budgets) else ("", {})
            named = forms.TextInput({"aria-label": f"Dimension {row + 1}"})
            fields[f"budgets.{row}.name"] = forms.CharField(initial=name, required=False, widget=named)
            for key in Budget.model_fields:
                fields[f"budgets.{row}.{key}"] = _number_field(
                    f"Dimension {row + 1}, {key}", budget.get(key), unseen=True
                )

    def section(self, prefix: str) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith(f"{prefix}.")]

    @property
    def sections(self) -> dict[str, Any]:
        return {
            **{
                name: self.section(name)
                for name in ("traffic_mix", "thresholds", "hard_requirements", "limits", "flags")
            },
            "criteria_weights": self["weights.criteria"],
            "weights": [field for field in self.section("weights") if field.name != "weights.criteria"],
            "bands": [(measure, self.section(f"bands.{measure.name}")) for measure in MEASURES],
            "budgets": [self.section(f"budgets.{row}") for row in range(self.budget_count)],
        }

    def spec(self) -> PolicySpec:
        given = self.cleaned_data
        data: dict[str, Any] = {
            "name": given["name"],
            "description": given["description"],
            "decide_on": given["decide_on"],
            "default_dimension": given["default_dimension"] or None,
            "traffic_mix": {"tag": given["traffic_mix.tag"]},
            "bands": {
                m.name: [given[field.name] for field in self.section(f"bands.{m.name}")] for m in MEASURES
            },
            "budgets": {},
        }
        for path in (*NUMBERS, *LIMITS, *LISTS):
            section, key = path.split(".")
            data.setdefault(section, {})[key] = (
                _named_numbers(LISTS[path][0], given[path]) if path in LISTS else given[path]
            )
        for row in range(self.budget_count):
            if (name := given[f"budgets.{row}.name"]) in data["budgets"]:
                raise Refusal(f"Two budgets are for {name}.")
            if name:
                data["budgets"][name] = {key: given[f"budgets.{row}.{key}"] for key in Budget.model_fields}
        try:
            return validate(data, PolicySpec, "policy")
        except InvalidValues as invalid:
            # A row of the bands' table is several fields, and so has no label of its own.
            labels = {f"bands.{measure.name}": measure.label for measure in MEASURES}
            raise Refusal(
                invalid.in_words(labels | {field.name: str(field.label) for field in self})
            ) from invalid


class PolicyYamlForm(forms.Form):
    yaml = forms.CharField(
        label="The policy, as YAML",
        strip=False,
        widget=forms.Textarea({"rows": 34, "class": "mono", "spellcheck": "false"}),
    )

    def spec(self) -> PolicySpec:
        return parse_policy(self.cleaned_data["yaml"])

"""The form that makes a queue."""

from typing import Any

from django import forms

from annotation.models.queues import Queue
from annotation.queues.queue_lookup import queues_of
from annotation.queues.queue_settings import SEATS
from annotation.queues.requests import NewQueue
from annotation.queues.setup.aims import (
    AIMS,
    BEST,
    LABELS,
    PAIRS,
    TYPED_LABELS,
    Aim,
    aims_within_reach,
    free_name,
    has_one_rater,
    name_for_raters,
    rubric_of_labels,
    rubrics_for,
    usual_settings,
)
from annotation.rating.blinding import DEFAULT_QUESTION
from annotation.rating.participants import people_who_rate
from evalsite.options import Values
from evalsite.web.forms import RequestForm, offer, set_choices
from runner.outputs.selection import newest_runs, pilots_passed_over
from runner.outputs.topics import names_of
from suites.cases.suite_lookup import newest_frozen
from suites.models.cases import Suite
from suites.models.rubrics import RubricVersion, spec_of
from suites.rubrics.spec import SUBJECTS
from suites.rubrics.starters import STARTERS

TAGS_SAMPLED = 500
SEARCH_FIELDS = ("gap", "budget", "budget_hours")
TITLES = STARTERS | {PAIRS: "Which of the two is better"}


class NewQueueForm(RequestForm):
    asks = NewQueue
    omits = (
        "suite", "pairwise", "cases", "lease_minutes", "required_session", "practice_items", "pass_mark",
        "check_rate",
    )  # fmt: skip
    # The template puts these in their places, and any others at the end of "More options".
    placed = (
        "name", "rubric", "labels", "question", "models", "runs", "sample", "guidelines", "stratify_by", "seed",
        "pair_share", "baseline", "tolerance", "reviews", "overlap", "where", "follow", "follow_share", *SEATS,
        "disputes", "find_best", *SEARCH_FIELDS, "reuse_ratings", "route_by", "due", "rater_limit",
    )  # fmt: skip

    labels = forms.CharField(
        label="Labels, one on each line", required=False, widget=forms.Textarea({"rows": 3})
    )
    pair_share = forms.IntegerField(
        label="Share of each case's pairs, %", min_value=1, max_value=100, initial=100, required=False
    )

    def __init__(self, *, suite: Suite, aim: str = "", **options: Any) -> None:
        super().__init__(**options)
        self.suite, project, runs = suite, suite.project, newest_runs(suite)
        models = [run.model for run in runs]
        self.aims = aims_within_reach(len(models))
        self.aim = next((each for each in self.aims if each.name == aim), self.aims[0])
        self.rubrics = rubrics_for(project, self.aim, len(models))
        self.alone = has_one_rater(project)
        self.initial = {
            "name": free_name(
                name_for_raters(suite.name, names_of(runs)),
                set(project.queues.values_list("name", flat=True)),
            ),
            "models": models,
            **usual_settings(
                project, self.aim, self.rubrics, len(models), newest_frozen(suite).cases.count()
            ),
            **self.initial,
        }
        self._offer_rubrics()
        set_choices(
            self,
            "runs",
            [(str(run.pk), f"{run.name_today}, {run.label}") for run in pilots_passed_over(runs)],
        )
        tags = {tag for tags in suite.cases.values_list("tags", flat=True)[:TAGS_SAMPLED] for tag in tags}
        for seat in SEATS:
            offer(self, seat, people_who_rate(project))
        named_today = [(run.model, run.name_today) for run in runs]
        set_choices(self, "models", named_today)
        set_choices(self, "baseline", [("", "Every other model"), *named_today])
        offer(self, "stratify_by", sorted(tags), "No")
        offer(self, "route_by", sorted(tags), "No: anyone may get any item")
        set_choices(self, "disputes", Queue.Disputes.choices)
        self._word_fields()
        needless = {
            "labels": self.aim != LABELS,
            "runs": self.aim == LABELS or not self.fields["runs"].choices,  # type: ignore[attr-defined]
            "reuse_ratings": not queues_of(project).filter(sample__version__suite=suite).exists(),
            "models": self.aim == LABELS,
        } | dict.fromkeys(("find_best", *SEARCH_FIELDS), self.aim != BEST)
        self.fields = {name: field for name, field in self.fields.items() if not needless.get(name)}

    def _offer_rubrics(self) -> None:
        stored = set(self.suite.project.rubrics.values_list("name", flat=True))
        # new-queue.css shows the fields that suit the group of the chosen rubric.
        groups: dict[str, list[tuple[str, str]]] = {title: [] for title in SUBJECTS.values()}
        for name, rubric in self.rubrics.items():
            groups[SUBJECTS[rubric.subject]].append(
                (name, f"Rubric: {name}" if name in stored else TITLES[name])
            )
        if self.aim == LABELS:
            groups[SUBJECTS["case"]].append((TYPED_LABELS, "One label from a list"))
        set_choices(self, "rubric", [group for group in groups.items() if group[1]])

    def _word_fields(self) -> None:
        """The request's own help is for commands and routes, which have no fields around it to say the rest."""
        fields = self.fields
        fields["rubric"].label, fields["rubric"].required = "What raters answer", True
        for name in {"rubric", "models", "question", *SEARCH_FIELDS} & fields.keys():
            fields[name].help_text = ""
        fields["sample"].help_text = "Drawn at random." + " You can add more later." * (self.aim != BEST)
        fields["reviews"].help_text = (
            "You are the only rater so far. Choose 2 if others will join you."
            if self.alone
            else "With 2, a difference is a dispute. With more, the majority counts."
        )
        fields["due"].widget = forms.DateInput({"type": "date"})
        hints = {"where": "language=fr", "question": DEFAULT_QUESTION, "sample": "All", "gap": "Default"}
        for name, hint in (hints | dict.fromkeys(("budget", "budget_hours"), "No limit")).items():
            if name in fields:
                fields[name].widget.attrs["placeholder"] = hint

    @property
    def every_aim(self) -> list[tuple[Aim, bool]]:
        """Each with whether the suite has enough models for it."""
        return [(aim, aim in self.aims) for aim in AIMS]

    @property
    def _labels(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data.get("labels", "").splitlines() if line.strip()]

    def clean(self) -> None:
        if "models" in self.fields and not (self.cleaned_data.get("models") or "models" in self.errors):
            self.add_error("models", "Choose one model or more.")
        if self.cleaned_data.get("rubric") == TYPED_LABELS and len(self._labels) < 2:
            self.add_error("labels", "Type two labels or more, one on each line.")

    def chosen_rubric(self) -> RubricVersion | None:
        """Unsaved if the project does not have it yet. None for plain pairs."""
        name, project = self.cleaned_data["rubric"], self.suite.project
        if name == PAIRS:
            return None
        spec = rubric_of_labels(project, self._labels) if name == TYPED_LABELS else self.rubrics[name]
        if stored := project.rubrics.filter(name=spec.name).order_by("version").last():
            return stored
        unsaved = RubricVersion(project=project, name=spec.name, version=1)
        unsaved.spec = spec
        return unsaved

    def values_with(self, rubric: RubricVersion | None) -> Values:
        """A field that the page hides keeps what was typed in it, which must not count."""
        values: Values = self.values() | {"suite": self.suite.name, "rubric": rubric and rubric.name}
        if self.cleaned_data["rubric"] == self.initial["rubric"]:
            # A search that goes on from another keeps its practice and checks, which have no fields here.
            values |= {name: self.initial[name] for name in self.omits if name in self.initial}
        if not values["find_best"]:
            values = {name: value for name, value in values.items() if name not in SEARCH_FIELDS}
        else:
            values = {name: value for name, value in values.items() if name not in ("follow", "follow_share")}
        if values["reviews"] > 2:
            values["disputes"] = Queue.Disputes.ADJUDICATE
        values["pair_share"] = (self.cleaned_data["pair_share"] or 100) / 100
        if values["find_best"] or not spec_of(rubric).pairwise:
            values |= {"pair_share": 1, "baseline": ""}
        if not spec_of(rubric).pairwise:
            values["question"] = ""
        return values if rubric else values | {"pairwise": True, "tolerance": None}

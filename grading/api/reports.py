from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalsite.access import LEADS
from evalsite.apiviews import PAGING, Listing, ProjectAPI, answer, listing, shape, validated
from grading.models.decisions import Decision
from grading.policy.outcomes import Outcome
from grading.policy.versions import policy_named
from grading.reports import decisions, queries
from grading.reports.digests import Cards, Decisions, cards_in, decisions_in
from grading.reports.exporting import download
from grading.reports.gating import Gate, Limits, gate
from grading.reports.outputs import OutputList, OutputRow
from grading.reports.queries import CutQuery, ExportQuery, ScopeQuery, report_in
from grading.reports.results import Report


class ReportAPI(ProjectAPI):
    @extend_schema(parameters=[ScopeQuery], responses=shape(Report))
    def get(self, request: Request, suite: str) -> Response:
        """Every figure of the suite's report."""
        return answer(report_in(self.project, suite, request.query_params).report)


class ReportDecisionAPI(ProjectAPI):
    @extend_schema(parameters=[ScopeQuery], responses=shape(Decisions))
    def get(self, request: Request, suite: str) -> Response:
        """What the policy says of each model."""
        return answer(decisions_in(report_in(self.project, suite, request.query_params).report))


class CardsAPI(ProjectAPI):
    @extend_schema(parameters=[ScopeQuery], responses=shape(Cards))
    def get(self, request: Request, suite: str) -> Response:
        """A capability card for each model."""
        return answer(cards_in(report_in(self.project, suite, request.query_params).report))


class ReportExportAPI(ProjectAPI):
    @extend_schema(parameters=[ScopeQuery, ExportQuery], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, suite: str) -> HttpResponse:
        """The report as a file."""
        query = request.query_params
        return download(report_in(self.project, suite, query).report, queries.export_in(query))


class ReportOutputsAPI(ProjectAPI):
    @extend_schema(parameters=[ScopeQuery, CutQuery, *PAGING], responses=shape(Listing[OutputRow]))
    def get(self, request: Request, suite: str) -> Response:
        """Each output's token counts, multiplier, and quality before and after it, in a seeded random order."""
        query = request.query_params
        return listing(
            request, OutputList(report_in(self.project, suite, query), queries.cut_in(query)), lambda row: row
        )


class GateQuery(serializers.Serializer):
    baseline = queries.optional_text("A run's id, or `previous`.")
    min_quality = serializers.FloatField(required=False)
    min_composite = serializers.FloatField(required=False)
    min_coverage = serializers.FloatField(required=False)
    require = serializers.ChoiceField([Outcome.ADOPT.value, Outcome.REVIEW.value], required=False)


class GateAPI(ProjectAPI):
    @extend_schema(parameters=[ScopeQuery, GateQuery], responses=shape(Gate))
    def get(self, request: Request, suite: str) -> Response:
        """Check each model's newest run. The answer is 200 either way: read `passed`."""
        scope, policy = queries.scope_in(suite, request.query_params)
        limits = Limits(**queries.read_query(GateQuery, request.query_params))
        return answer(gate(self.project, scope, policy_named(self.project, policy), limits))


class NewDecision(serializers.Serializer):
    model = serializers.CharField()
    outcome = serializers.ChoiceField(Decision.Outcome.values)
    reasoning = serializers.CharField()
    data_terms = serializers.CharField(default="", allow_blank=True)
    deployment = serializers.CharField(default="", allow_blank=True)
    vendor = serializers.CharField(default="", allow_blank=True)
    review_on = serializers.DateField(default=None, allow_null=True)


class DecideAPI(ProjectAPI):
    write_access = LEADS

    @extend_schema(
        parameters=[ScopeQuery], request=NewDecision, responses={201: shape(decisions.SavedDecision)}
    )
    def post(self, request: Request, suite: str) -> Response:
        """Save a decision, which pins the report as it reads now."""
        choice = decisions.Choice(**validated(NewDecision, request.data))
        saved = decisions.save_decision(
            report_in(self.project, suite, request.query_params), choice, self.user
        )
        return answer(decisions.described(saved), status=201)


class DecisionsAPI(ProjectAPI):
    @extend_schema(
        operation_id="decisions_list",
        parameters=[*PAGING, OpenApiParameter("q", str)],
        responses=shape(Listing[decisions.SavedDecision]),
    )
    def get(self, request: Request) -> Response:
        """Saved decisions, newest first. `q` searches models and suites."""
        return listing(
            request,
            decisions.decisions_of(self.project, request.query_params.get("q", "")),
            decisions.described,
        )


class DecisionAPI(ProjectAPI):
    @extend_schema(responses=shape(decisions.SavedDecision))
    def get(self, request: Request, number: int) -> Response:
        return answer(decisions.described(decisions.decision_numbered(self.project, number)))


class DecisionExportAPI(ProjectAPI):
    @extend_schema(parameters=[ExportQuery], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, number: int) -> HttpResponse:
        """The decision with the report that it pinned, as a file."""
        saved = decisions.decision_numbered(self.project, number)
        return download(
            decisions.pinned_report(saved),
            queries.export_in(request.query_params),
            decisions.described(saved),
        )


REPORT = "projects/<project>/reports/<suite>/"
urlpatterns = [
    path(REPORT, ReportAPI.as_view(), name="report"),
    path(REPORT + "decision/", ReportDecisionAPI.as_view(), name="report-decision"),
    path(REPORT + "cards/", CardsAPI.as_view(), name="report-cards"),
    path(REPORT + "export/", ReportExportAPI.as_view(), name="report-export"),
    path(REPORT + "outputs/", ReportOutputsAPI.as_view(), name="report-outputs"),
    path(REPORT + "gate/", GateAPI.as_view(), name="report-gate"),
    path(REPORT + "decide/", DecideAPI.as_view(), name="report-decide"),
    path("projects/<project>/decisions/", DecisionsAPI.as_view(), name="decision-list"),
    path("projects/<project>/decisions/<int:number>/", DecisionAPI.as_view(), name="decision"),
    path(
        "projects/<project>/decisions/<int:number>/export/",
        DecisionExportAPI.as_view(),
        name="decision-export",
    ),
]

"""A chart as a reply of its own, so that the page which shows it need not wait for it."""

from django.http import HttpResponse

from evalsite.charts import Chart, svg


def chart_response(chart: Chart) -> HttpResponse:
    # The chart carries its own style sheet, which the site's policy would refuse.
    allowed = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return HttpResponse(svg(chart), content_type="image/svg+xml", headers=allowed)

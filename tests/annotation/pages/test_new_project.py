import pytest
from django.urls import reverse


@pytest.mark.parametrize("route", ["queue-new", "session-new", "judge-import"])
def test_a_form_that_needs_outputs_leads_to_importing_them(route, project, lead, client_for):
    page = client_for(lead).get(reverse(route, args=[project])).text
    assert reverse("outputs-upload", args=[project]) in page
    assert "<select" not in page

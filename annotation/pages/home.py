from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from evalsite.access import STAFF, PageRequest, project_page, signed_in_page
from evalsite.models.projects import Project


@signed_in_page
def home(request: PageRequest) -> HttpResponse:
    return render(request, "base.html")


@project_page(STAFF)
def project_home(request: PageRequest, project: Project) -> HttpResponse:
    return render(request, "base.html")


urlpatterns = [path("", home, name="home"), path("p/<project>/", project_home, name="project")]

from django.urls import path
from drf_spectacular.authentication import TokenScheme
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiYamlRenderer
from drf_spectacular.views import SpectacularAPIView


class BearerScheme(TokenScheme):
    target_class = "evalsite.tokens.BearerAuthentication"
    name = "bearer"
    priority = 1


class Schema(SpectacularAPIView):
    access = "public"
    renderer_classes = [OpenApiJsonRenderer, OpenApiYamlRenderer, *SpectacularAPIView.renderer_classes]


urlpatterns = [path("schema/", Schema.as_view(), name="schema")]

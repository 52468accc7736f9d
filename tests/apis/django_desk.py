"""A help desk in Django REST framework. As a script, it makes its tables and its OpenAPI file."""

# ruff: noqa: E402, RUF012 (Django needs its settings before its other modules)

import django
from django.conf import settings

settings.configure(
    SECRET_KEY="only for tests",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "desk.db"}},
    INSTALLED_APPS=[
        *(f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions")),
        "rest_framework",
        "drf_spectacular",
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    REST_FRAMEWORK={
        "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
        "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.SessionAuthentication"],
        "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    },
    SPECTACULAR_SETTINGS={"COMPONENT_SPLIT_REQUEST": True, "SCHEMA_PATH_PREFIX": "/api"},
    MEDIA_ROOT="media",
)
django.setup()

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.core.asgi import get_asgi_application
from django.core.management import call_command
from django.db import connection, models
from django.http import HttpResponse
from django.urls import include, path
from django.views.static import serve
from rest_framework import filters, routers, serializers, viewsets


class Ticket(models.Model):
    owner = models.ForeignKey(User, models.CASCADE)
    title = models.CharField(max_length=30)
    level = models.CharField(max_length=4, choices=[("low", "Low"), ("high", "High")], null=True)
    log = models.FileField(blank=True)

    class Meta:
        app_label = "desk"


class TicketSerializer(serializers.ModelSerializer):
    owner = serializers.StringRelatedField()

    class Meta:
        model = Ticket
        fields = ["id", "owner", "title", "level", "log"]
        extra_kwargs = {"log": {"write_only": True}}


class Tickets(viewsets.ModelViewSet):
    """The user's tickets."""

    queryset = Ticket.objects.none()
    serializer_class = TicketSerializer
    filter_backends = [filters.SearchFilter]
    search_fields = ["title"]

    def get_queryset(self):
        return Ticket.objects.filter(owner=self.request.user.pk)

    def perform_create(self, serializer):
        serializer.save(owner=self.request.user)


def home(request, name):
    login(request, User.objects.get_or_create(username=name)[0])
    return HttpResponse(
        '<!doctype html><script src="/ai/assets/patchbridge-agent.js"></script>'
        f'<patchbridge-agent model-url="{request.GET["model"]}" model="m"></patchbridge-agent>'
    )


(router := routers.SimpleRouter()).register("tickets", Tickets)
urlpatterns = [
    path("api/", include(router.urls)),
    path("as/<name>", home),
    path("ai/<path:path>", serve, {"document_root": "dist"}),
]
app = get_asgi_application()

if __name__ == "__main__":
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        editor.create_model(Ticket)
    call_command("spectacular", file="openapi.yaml")

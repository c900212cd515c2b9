"""Django settings. Everything that a site may change comes from the environment."""

import os
import sqlite3
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from evalsite.data_folder import data_folder, is_remote, secret
from evalsite.discovery import PACKAGES

CODE = Path(__file__).resolve().parent.parent
for _variable, _module, _extra in (
    ("DATABASE_URL", "psycopg", "postgres"),
    ("CELERY_BROKER_URL", "redis", "redis"),
    ("EVALSITE_S3_BUCKET", "storages", "s3"),
    ("EVALSITE_OIDC_ISSUER", "allauth", "oidc"),
):
    _value = os.environ.get(_variable, "")
    if _value and not _value.startswith(("sqlite:", "amqp", "memory:")) and not find_spec(_module):
        raise SystemExit(f"{_variable} is set, which needs Evalsite installed with its `{_extra}` extra.")

HOME = data_folder()
# A command that works on another machine's site signs nothing, and has no database here.
SECRET_KEY = "" if is_remote() else secret("django")
DEBUG = False

SITE_URL = os.environ.get("EVALSITE_URL", "").rstrip("/")
ALLOWED_HOSTS = [
    "127.0.0.1",
    "localhost",
    "[::1]",
    *os.environ.get("EVALSITE_ALLOWED_HOSTS", "").replace(",", " ").split(),
]
if SITE_URL:
    _site = urlsplit(SITE_URL)
    if _site.scheme not in ("http", "https") or not _site.hostname or _site.path:
        raise SystemExit(
            "EVALSITE_URL must be a scheme and a host with no path, as in https://evals.example.org"
        )
    ALLOWED_HOSTS.append(_site.hostname)
    CSRF_TRUSTED_ORIGINS = [SITE_URL]

# Evalsite speaks plain HTTP, so an https address means that a proxy stands in front of it.
BEHIND_PROXY = SITE_URL.startswith("https:")
if BEHIND_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Whether HSTS covers subdomains, or is preloaded, is for the domain's owner to say at the proxy.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    *PACKAGES,
    "axes",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "drf_spectacular",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "evalsite.web.middleware.content_security_policy",
    "evalsite.web.middleware.DownloadLengthMiddleware",
    "evalsite.web.resent_forms.ResentFormMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "evalsite.web.middleware.SlashMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "evalsite.web.middleware.FaultMiddleware",
    "annotation.pages.blindness.ViewerMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "evalsite.urls"
WSGI_APPLICATION = "evalsite.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

SESSION_ENGINE = "evalsite.people.sessions"
AUTH_USER_MODEL = "evalsite.User"
LOGIN_URL = "/sign-in/"
LOGIN_REDIRECT_URL = "/"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "evalsite.people.sessions.Backend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
CSRF_FAILURE_VIEW = "evalsite.web.error_pages.stale_form"

# By name and address together, so that no one can lock out a colleague or a whole office.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_CLIENT_IP_CALLABLE = "evalsite.web.middleware.client_address"
AXES_LOCKOUT_TEMPLATE = "people/locked_out.html"

OIDC_NAME = ""
OIDC_CLAIM = os.environ.get("EVALSITE_OIDC_CLAIM") or "email"
if _issuer := os.environ.get("EVALSITE_OIDC_ISSUER"):
    OIDC_NAME = os.environ.get("EVALSITE_OIDC_NAME") or "your organisation"
    INSTALLED_APPS += [
        f"allauth{app}"
        for app in ("", ".account", ".socialaccount", ".socialaccount.providers.openid_connect")
    ]
    MIDDLEWARE.append("allauth.account.middleware.AccountMiddleware")
    SOCIALACCOUNT_ADAPTER = "evalsite.oidc.Adapter"
    _client = {
        "provider_id": "provider",
        "name": OIDC_NAME,
        "client_id": os.environ.get("EVALSITE_OIDC_CLIENT_ID", ""),
        "secret": os.environ.get("EVALSITE_OIDC_CLIENT_SECRET", ""),
        "settings": {"server_url": _issuer.rstrip("/"), "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_client]}}

# With no host, Evalsite sends no mail.
EMAIL_HOST = os.environ.get("EVALSITE_MAIL_HOST", "")
if EMAIL_HOST:
    _ports = {"starttls": "587", "tls": "465", "none": "25"}
    _security = os.environ.get("EVALSITE_MAIL_SECURITY", "").lower() or "starttls"
    if _security not in _ports:
        raise SystemExit("EVALSITE_MAIL_SECURITY must be starttls, tls or none.")
    if not (_port := os.environ.get("EVALSITE_MAIL_PORT") or _ports[_security]).isdecimal():
        raise SystemExit("EVALSITE_MAIL_PORT must be a number.")
    if not SITE_URL:
        raise SystemExit("EVALSITE_MAIL_HOST is set, which needs EVALSITE_URL for the links in messages.")
    EMAIL_PORT, EMAIL_TIMEOUT = int(_port), 30
    EMAIL_USE_TLS, EMAIL_USE_SSL = _security == "starttls", _security == "tls"
    EMAIL_HOST_USER = os.environ.get("EVALSITE_MAIL_USER", "")
    EMAIL_HOST_PASSWORD = os.environ.get("EVALSITE_MAIL_PASSWORD", "")
    DEFAULT_FROM_EMAIL = os.environ.get("EVALSITE_MAIL_FROM") or f"evalsite@{urlsplit(SITE_URL).hostname}"

BROKER_URL = os.environ.get("CELERY_BROKER_URL") or "memory://"

DATABASES: dict[str, Any] = {
    "default": dj_database_url.parse(os.environ["DATABASE_URL"], conn_max_age=None, conn_health_checks=True)
    if os.environ.get("DATABASE_URL")
    else {
        "ENGINE": "evalsite.db.sqlite",
        "NAME": HOME / "evalsite.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # secure_delete overwrites redacted and deleted text in the file.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        },
    }
}
if "sqlite" in DATABASES["default"]["ENGINE"] and sqlite3.sqlite_version_info < (3, 35):
    raise SystemExit(
        f"Evalsite needs SQLite 3.35 or newer, and this Python has {sqlite3.sqlite_version}. "
        "Install it under a newer Python, or set DATABASE_URL to use PostgreSQL."
    )
if is_remote():
    DATABASES = {}

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The checkout keeps templates at its top; the wheel carries them inside this package.
        "DIRS": [CODE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
                "evalsite.web.access.page_context",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "evalsite.templatetags.ui",
            ],
        },
    }
]
# Parts of pages are kept apart, so that they cannot push out figures that took seconds.
CACHES = {
    name: {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "LOCATION": name}
    for name in ("default", "template_fragments")
}
FORM_RENDERER = "evalsite.web.forms.Renderer"

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = HOME / "files"
if os.environ.get("EVALSITE_S3_BUCKET"):
    # The endpoint, region and credentials come from the usual AWS_* variables.
    _bucket, _, _prefix = os.environ["EVALSITE_S3_BUCKET"].partition("/")
    STORAGES = {
        "default": {
            "BACKEND": "storages.backends.s3.S3Storage",
            "OPTIONS": {"bucket_name": _bucket, "location": _prefix, "file_overwrite": False},
        },
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["evalsite.people.tokens.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "evalsite.web.json_bodies.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "evalsite.web.api_views.answer_error",
    # Exports use `format` for the file's own format.
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Evalsite",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "PREPROCESSING_HOOKS": ["evalsite.api.schema.name_default_converters"],
}

# Plain tracebacks, which a log can hold and a bug report can quote.
DT_RICH_TRACEBACK_CONFIG = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": os.environ.get("EVALSITE_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "kombu.connection": {"level": "ERROR"},
        # This library's info lines give each URL in full, and a webhook's URL holds a secret.
        "httpx": {"level": "WARNING"},
    },
}

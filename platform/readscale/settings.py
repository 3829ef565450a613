"""Settings, read from the environment. docs/running.md lists the variables."""

import os
from datetime import timedelta
from urllib.parse import urlsplit

from django.http.request import split_domain_port
from django.utils.csp import CSP

from readscale import environment
from readscale.home import open_home, stored_secret_key
from scoring import limits
from scoring.runtime import Runtime

READSCALE_HOME = open_home()
READSCALE_RUNTIME = Runtime.from_variables(os.environ)
READSCALE_PUBLIC_URL = environment.public_url()
READSCALE_RATE_LIMIT = environment.whole_number("READSCALE_RATE_LIMIT", 60_000)
READSCALE_METRICS_TOKEN = environment.metrics_token()
READSCALE_KEEP_JOB_DAYS = min(environment.whole_number("READSCALE_KEEP_JOB_DAYS", 30), 36_500)
READSCALE_QUEUED_TEXTS = environment.whole_number("READSCALE_QUEUED_TEXTS", 5_000_000)
REDIS_URL = environment.redis_url()

SECRET_KEY = os.environ.get("READSCALE_SECRET_KEY") or stored_secret_key(READSCALE_HOME)
DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if READSCALE_PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(READSCALE_PUBLIC_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [READSCALE_PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = READSCALE_PUBLIC_URL.startswith("https:")
# The public host always counts as TLS, so only a page under another name, such as 127.0.0.1, is sent there.
SECURE_SSL_HOST = urlsplit(READSCALE_PUBLIC_URL).netloc
SECURE_REDIRECT_EXEMPT = [r"^(api|static)/", r"^(healthz|livez|readyz|metrics)$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = True
# Browsers' HSTS preload list takes only whole domains, and is slow to leave. That is the owner's choice.
SILENCED_SYSTEM_CHECKS = ["security.W021"]
# Were a user's markup ever to reach a page unescaped, it could neither run nor send anything away.
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],  # Swagger's style sheet holds its icons so.
    "object-src": [CSP.NONE],
    "frame-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

DATABASES = {
    "default": {**environment.database(READSCALE_HOME), "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
}

INSTALLED_APPS = [
    "readscale",
    "workers",
    "annotations",
    "annotations.site.SiteConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "readscale.monitoring.requests.observed",
    "readscale.middleware.public_origin",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "readscale.middleware.no_nul_in_address",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "readscale.middleware.audited",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "readscale.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

AUTH_USER_MODEL = "annotations.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_FORM_FIELD = "username"
AXES_USERNAME_CALLABLE = "annotations.services.logins.attempt_key"
AXES_CLIENT_IP_CALLABLE = "annotations.services.logins.address"
AXES_CLIENT_STR_CALLABLE = "annotations.services.logins.describe"
AXES_LOCKOUT_CALLABLE = "readscale.failures.locked_out"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

TIME_ZONE = "UTC"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
STORAGES = {
    "default": environment.storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.UPLOAD_BYTES

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["readscale.api.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["readscale.api.permissions.IsAdmin"],
    "DEFAULT_THROTTLE_CLASSES": ["readscale.api.rates.RateLimit"],
    "DEFAULT_RENDERER_CLASSES": ["readscale.api.bodies.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "readscale.api.bodies.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "readscale.api.pagination.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "readscale.api.errors.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Readscale",
    "DESCRIPTION": "Score texts, run rating campaigns and manage their data. "
    "Choose Authorize and paste a token from `readscale token NAME`.",
    "VERSION": "1",
    "TAGS": [{"name": "score"}, {"name": "jobs"}, {"name": "models"}],
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "AuditAction": "annotations.models.Action",
        "PromotionAction": "workers.models.Promotion.Action",
        "JobKind": "workers.models.Kind",
        "NewJobKind": ["score"],
        "JobState": "workers.models.State",
        "TestedSplit": "scoring.evaluation.plans.SPLITS",
        "Split": "annotations.models.Split",
        "CampaignState": "annotations.models.Campaign.State",
    },
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "readscale.api.schema.add_errors",
    ],
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

_log_format = environment.log_format(scaled=bool(REDIS_URL))
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"class": "readscale.monitoring.logs.Plain"},
        "json": {"class": "readscale.monitoring.logs.Json"},
    },
    "filters": {"faults": {"()": "django.utils.log.CallbackFilter", "callback": lambda line: line.exc_info}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _log_format}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # At INFO there is a line for each request and each job, which is for programs to read.
        **{app: {"level": "INFO"} for app in ("readscale", "workers") if _log_format == "json"},
        # A caller's mistake is told to the caller, and a request that waits for a thread is no fault.
        "django": {"handlers": [], "level": "ERROR"},
        "django.request": {"filters": ["faults"]},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},
    },
}

import gc
import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application

os.environ["DJANGO_SETTINGS_MODULE"] = "evalsite.settings"

# Every page is imported before the first request, and what that makes is kept out of garbage collection,
# which would otherwise walk it again and again while people wait.
gc.disable()
application = get_wsgi_application()
import_module("evalsite.urls")
gc.freeze()
gc.enable()

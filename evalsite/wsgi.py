import gc
import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application

from evalsite.background.interpreter import tune_interpreter
from evalsite.db.sqlite import turns

tune_interpreter()
os.environ["DJANGO_SETTINGS_MODULE"] = "evalsite.settings"
application = get_wsgi_application()
turns.line.shares_turns = True
# Commands put off loading scipy, and a page must not wait for it. Only a judge's test needs its optimisers.
for module in ("evalsite.urls", "scipy.sparse.csgraph", "scipy.special"):
    import_module(module)
# What is loaded by now stays for good, so no request need pause while the collector looks through it.
gc.freeze()

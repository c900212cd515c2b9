"""Finding each package's models, pages, API routes and jobs, so that no list of them is kept by hand."""

import pkgutil
from importlib import import_module
from types import ModuleType

PACKAGES = ("evalsite", "suites", "runner", "grading", "annotation")


def import_children(package: str) -> list[ModuleType]:
    found = pkgutil.iter_modules(import_module(package).__path__)
    return [import_module(f"{package}.{module.name}") for module in found]


def modules_in(folder: str) -> list[ModuleType]:
    """The modules of that folder (`pages`, `api` or `jobs`) in every package."""
    return [module for package in PACKAGES for module in import_children(f"{package}.{folder}")]

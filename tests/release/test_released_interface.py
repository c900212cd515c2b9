"""Scripts written for the released commands and routes go on working."""

import json
from pathlib import Path

import pytest

from tests.release.surface import breaks, command_facts, route_facts


def released(name):
    return json.loads(Path(__file__).with_name(name).read_text())


def test_no_command_or_flag_is_removed():
    assert breaks(released("commands.json"), command_facts()) == []


def test_no_route_parameter_or_reply_key_is_removed():
    assert breaks(released("routes.json"), route_facts()) == []


def route(sent=("a",), required=(), reply=None):
    def content(schema):
        return {"content": {"application/json": {"schema": schema}}}

    body = {"properties": {key: {"type": "string"} for key in sent}, "required": required}
    row = {"properties": {key: {"type": kind} for key, kind in (reply or {"n": "integer"}).items()}}
    operation = {
        "requestBody": content(body),
        "responses": {"200": content({"type": "array", "items": {"$ref": "#/components/schemas/Row"}})},
    }
    return route_facts({"paths": {"/x/": {"post": operation}}, "components": {"schemas": {"Row": row}}})


@pytest.mark.parametrize(
    ("later", "found"),
    [
        (route(sent=("a", "b"), reply={"n": "integer", "m": "string"}) | {"GET /y/": ["?q required"]}, []),
        ({}, ["POST /x/ is gone"]),
        (route(sent=()), ["POST /x/ lost: body.a string"]),
        (route(sent=("a", "b"), required=("b",)), ["POST /x/ now has: body.b required"]),
        (route(reply={"m": "integer"}), ["POST /x/ lost: 200[].n integer"]),
        (route(reply={"n": "string"}), ["POST /x/ lost: 200[].n integer"]),
    ],
)
def test_additions_pass_and_removals_do_not(later, found):
    assert breaks(route(), later) == found

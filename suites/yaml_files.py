"""YAML as suites need it."""

import re
from collections.abc import Hashable
from typing import Any

import yaml

MERGE = "tag:yaml.org,2002:merge"
PLAIN_SCALARS = {
    "tag:yaml.org,2002:bool": r"true|True|TRUE|false|False|FALSE",
    "tag:yaml.org,2002:int": r"0|-?[1-9][0-9]{0,30}",
    "tag:yaml.org,2002:float": r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?|[eE][-+]?[0-9]+)",
    "tag:yaml.org,2002:null": r"~|null|Null|NULL|",
    MERGE: r"<<",
}


class UniqueKeyLoader(yaml.SafeLoader):
    """Refuses a key that stands twice, where PyYAML would keep the last without a word."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != MERGE:
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"{key.value} stands twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class SuiteLoader(UniqueKeyLoader):
    """Reads only JSON's scalars, so `no`, `007`, `12:30` and `2024-05-01` stay the text that was typed."""

    yaml_implicit_resolvers: dict[Any, Any] = {}


for _tag, _pattern in PLAIN_SCALARS.items():
    SuiteLoader.add_implicit_resolver(_tag, re.compile(rf"(?:{_pattern})\Z"), None)

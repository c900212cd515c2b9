"""The public data sets, from their files to the figures published with them."""

import json

import pytest

SUMMEVAL = """
name: summeval
scale: {min: 1, max: 5}
criteria: [{name: coherence}, {name: consistency}, {name: fluency}, {name: relevance}]
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", ["summeval", "vicuna80", "llmfao"])
def test_calibration_matches_the_reference_figures(name, shared, cli, tmp_path):
    data = shared / "data" / name
    task, kind = (["--rubric", name], "ratings") if name == "summeval" else (["--pairwise"], "comparisons")
    (tmp_path / "rubric.yaml").write_text(SUMMEVAL)
    cli("rubric", "add", tmp_path / "rubric.yaml")
    cli("outputs", "import", data / "outputs.jsonl", "--suite", name)
    cli("queue", "create", "q", "--suite", name, *task)
    cli("queue", "import", "q", data / f"{kind}.csv")
    imported = cli("judge", "import", data / f"judge_{kind}.csv", "--suite", name, *task, "--json")
    expected = json.loads((data / "expected.json").read_text())["judges"]
    assert imported["judges"] == sorted(expected)
    for judge, figures in expected.items():
        result = cli("judge", "calibrate", judge, "--queue", "q", "--split", "all", "--json")
        found = {
            "spearman": {
                name: criterion["spearman"]["value"] for name, criterion in result["criteria"].items()
            },
            "advantage_probability": result["overall"]["alt_test"]["advantage_probability"],
            "flip_rate": result["bias"]["flip_rate"]["value"],
        }
        for figure, value in figures.items():
            assert found[figure] == pytest.approx(value, abs=1e-6), (judge, figure)

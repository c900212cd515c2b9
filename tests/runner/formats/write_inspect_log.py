"""Writes Inspect logs with its mock model into the folder given. Needs inspect-ai installed."""

import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, system_message, use_tools
from inspect_ai.tool import tool

MODEL = "mockllm/model"


@tool
def atlas():
    async def execute(country: str):
        """Look up a capital.

        Args:
            country: The country's name.
        """
        return "Paris"

    return execute


def reply(messages, tools, tool_choice, config):
    if "France" in messages[-1].text:
        output = ModelOutput.for_tool_call(MODEL, "atlas", {"country": "France"})
    elif "Atlantis" in messages[-1].text:
        raise RuntimeError("The model is down.")
    else:
        output = ModelOutput.from_content(MODEL, " It is Paris.\n" * 20)
    # With usage given, the mock model does not fetch a tokenizer.
    output.usage = ModelUsage(input_tokens=11, output_tokens=7, total_tokens=18, reasoning_tokens=2)
    return output


capitals = {"France": "Paris", "Peru": "Lima", "Atlantis": "Poseidonia"}
task = Task(
    name="capitals",
    dataset=[
        Sample(id=country, input=f"Capital of {country}?", target=city, metadata={"topic": "geography"})
        for country, city in capitals.items()
    ],
    solver=[system_message("Be brief."), use_tools(atlas()), generate()],
    scorer=includes(),
    epochs=2,
)
model = get_model(MODEL, custom_outputs=reply)
(log,) = eval(task, model=model, log_dir=sys.argv[1], display="none", fail_on_error=False)
write_eval_log(log, f"{sys.argv[1]}/capitals.json")

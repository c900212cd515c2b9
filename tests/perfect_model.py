"""What a model that is always right says to the built-in suites' cases."""

from suites.builtin.catalogue import load
from tests.scripted_server import Say


def perfect_answer(suite, case):
    """The reference, dressed as a model would give it, or the expected tool calls."""
    types = {grader.type: grader.options_for(case) for grader in suite.graders if grader.applies(case)}
    if (options := types.get("tool_call")) is not None:
        calls = options.get("calls", [options])
        return Say("", tool_calls=[(call["name"], call.get("arguments", {})) for call in calls])
    if "python_tests" in types:
        return Say(f"This should do it:\n\n```python\n{case.reference}```\n\nIt handles the edge cases too.")
    if "Answer:" in case.prompt:
        return Say(f"I went through it step by step.\n\n**Answer:** {case.reference}")
    return Say(case.reference or "Here is a thoughtful reply.")


def case_finder(name):
    """A function from a request to the built-in case that it asks. A pair's free arm stands for both."""
    cases = load(name).cases

    def find(asked):
        said = "\n".join(str(message.get("content")) for message in asked.messages)
        return next(
            case
            for case in cases
            if case.prompt in said and case.context in said and len(case.tools) == len(asked.tools or ())
        )

    return find

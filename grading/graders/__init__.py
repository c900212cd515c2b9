"""Code graders. These names are the public interface, for users' own graders."""

from grading.graders.interface import Answer, Case, Grade, ToolCall

__all__ = ["Answer", "Case", "Grade", "ToolCall"]

"""Finding and hiding the names by which an output gives away its model."""

import re
from collections.abc import Iterable
from functools import lru_cache

MASK = "[name]"
SHORTEST = 3
WELL_KNOWN = (
    "Alibaba Cloud", "Anthropic", "Bard", "ChatGPT", "Claude", "Cohere", "Copilot", "DeepMind", "DeepSeek",
    "Gemini", "Gemma", "GPT", "Grok", "Hugging Face", "Kimi", "Llama", "LMSYS", "Meta AI", "Mistral", "Mixtral",
    "Moonshot AI", "OpenAI", "Qwen", "SmolLM", "Vicuna", "xAI",
)  # fmt: skip
MAKERS = ("Alibaba", "Amazon", "Google", "IBM", "Meta", "Microsoft", "Nvidia")
# After a name these give its family away, as in "[name] Sonnet".
TIERS = (
    "Chat", "Coder", "Flash", "Haiku", "Instant", "Instruct", "Large", "Lite", "Maverick", "Max", "Medium", "Mini",
    "Nano", "Opus", "Plus", "Pro", "Scout", "Small", "Sonnet", "Turbo", "Ultra",
)  # fmt: skip


class Mask:
    """Knows the well-known models and makers, and the given models by their full and last names."""

    def __init__(self, models: Iterable[str]) -> None:
        own = {
            part for model in models for part in (model, model.rpartition("/")[2]) if len(part) >= SHORTEST
        }
        names = sorted({name.lower() for name in (*own, *WELL_KNOWN)}, key=len, reverse=True)
        # These companies are ordinary subjects too, so they count only where they are said to have made something.
        credited = rf"(?<=ed by )(?:{'|'.join(MAKERS)})|(?<=(?:ade|ilt) by )(?:{'|'.join(MAKERS)})"
        number, tiers = r"(?:[- ]?\d\w*(?:[.-]\w+)*)?", rf"(?:[- ](?:{'|'.join(TIERS)})(?![a-z]))"
        version = f"{number}(?:{tiers}{number}){{0,3}}"
        # A tool call's arguments are JSON, where a name can follow an escape such as \n.
        start = r"(?:(?<![a-z0-9])|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4}))"
        self._hints = (*names, *(f"by {maker.lower()}" for maker in MAKERS))
        self._pattern = re.compile(
            rf"{start}(?:(?:{'|'.join(map(re.escape, names))}){version}|{credited})(?![a-z0-9])",
            re.IGNORECASE,
        )

    def finds(self, text: str) -> bool:
        # Plain searches pass over most outputs many times faster than the pattern does.
        lowered = text.lower()
        return any(hint in lowered for hint in self._hints) and bool(self._pattern.search(text))

    def hide(self, text: str) -> str:
        return self._pattern.sub(MASK, text)


@lru_cache(maxsize=64)
def mask_for(*models: str) -> Mask:
    return Mask(models)

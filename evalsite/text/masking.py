"""Finding the names by which a text gives away a model, as ranges of that text to replace."""

import copy
from bisect import bisect
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from itertools import accumulate, pairwise

import regex
from ahocorasick_rs import BytesAhoCorasick, Implementation

from evalsite.text.model_names import (
    ADJECTIVES,
    COMPANIES,
    FAMILIES,
    GIVEN_NAMES,
    ID_WORDS,
    LABS,
    MODELS,
    NOUNS,
    TIERS,
)
from evalsite.text.names import TOGETHER
from evalsite.text.namesakes import (
    asks_about_other_models,
    is_a_character_speaking,
    is_a_person,
    is_a_set_phrase,
    is_another_thing,
    speaks_of_ai,
)
from evalsite.text.positions import MASK, Replacement
from evalsite.text.self_statements import (
    A_LANGUAGE_MODEL,
    AN_AI,
    credits_in,
    descriptions,
    end_of_statement,
    is_foreign,
    names_the_speaker,
    sentence_around,
    speaks_of_me,
    unknown_names,
)

SHORTEST = 3
PASSAGE = 2000
SURVEY = 3
"""A text that brings up this many families is about models, whoever wrote it. One fewer will do if the case is."""

_NUMBER = r"(?:(?:[- ]?|-[a-z])\d[a-z0-9_]*(?:[.-][a-z0-9_]+)*)?"
_VERSION = rf"{_NUMBER}(?:[- ](?:{'|'.join(TIERS)})(?![a-z]){_NUMBER}){{0,3}}"
# A tool call's arguments are JSON, where a name can follow an escape such as \n.
_START = r"(?:(?<![\p{Latin}0-9])|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4}))"
# Many languages add endings to a name, as in "Anthropicin". Only these names begin no other word.
_END = (
    r"(?:(?![\p{Latin}0-9])"
    r"|(?<=(?-i:Anthropic|ChatGPT|OpenAI|DeepSeek|Qwen|Google))(?=(?-i:\p{Ll}{1,6})(?![\w(])))"
)
_PLAIN_WORDS = regex.compile(r"\p{L}{2,}(?:[- ]\p{L}{2,})*|\P{L}+")

# Each of these looks at what stands just before a name, or just after it.
_ARTICLE = regex.compile(r"(?i)(?<=\b(?:an?|the|my|your|our|their) )")
_MAKER_CUE = regex.compile(
    r"(?i)(?<=(?:\b(?:by|from|at|par|por|von|da|door|is|are)|\bde|ed me,?) \**|[由是]\s?)"
    r"|(?=\p{L}+['’]s\b)"
)
_CALLED = regex.compile(r"(?i)(?<=\b(?:called|named|based on) [*\"“]{0,2})")
_OWN_NAME = regex.compile(
    r"(?i)(?<=\b(?:my (?:model )?name(?: is|['’]s)|I(?: am|['’]m) (?:called|named)) [*\"“]{0,2})"
)
_I_AM_THAT = regex.compile(
    r"(?i)(?<=\bI(?: am|['’]m) [*\"“]{0,2})[\w-]+[*\"”]{0,2}(?:[.,;!]| and\b|\s*\Z|\n)"
)
_CREDIT = regex.compile(r"(?i)(?<=(?:ed|made|built) by )")
_SURNAME = regex.compile(r" (?!I\b|AI\b|Assistant\b|Code\b)\p{Lu}\p{Ll}|[·・]")
_CODE = regex.compile(r"(?s)```.*?```|`[^`\n]+`|https?://\S+")
_ADDRESS = regex.compile(r"https?://[^\s)>\"']+|[\w+-]+(?:[.@][\w+-]+)+")
_PRODUCT = regex.compile(r" (?:Code|Codex|CLI)\b")
_CALLED_A_MODEL = regex.compile(
    r"(?i)[*\"”]*,? (?:an?|the|your) (?:[\w-]+ ){0,3}(?:AI|LLM|language model|assistant)\b"
)
_NAMED_BEFORE = regex.compile(
    r"(?i)(?<=\b(?:model|(?:typical|output|answer|reply|response) (?:of|from|by)) [`\"“]?)"
)
_MODEL_FIELD = regex.compile(r'(?i)(?<="model(?:_?(?:name|id))?": ?")')
_ACTS = regex.compile(
    r"(?i)['’]s\b| (?:again|always|often|is (?:right|wrong|better|worse)|has it|got|gets|gave|gives|wrote|writes"
    r"|says|said|did|does|wins|won|loses|lost|beats)\b"
)


class Reach(IntEnum):
    """How much is masked. Each includes the one before, and none takes in a word in its ordinary sense."""

    NOTHING = 0
    SELF = 1
    """What a model may be saying of itself, as in "I am Claude". An answer to a case about a model stays readable."""
    MENTIONS = 2
    """Any mention of a model or its maker."""
    COMMENTS = 3
    """For people who may have known the model: also a model named by a plain word, as in "small got it wrong"."""


@dataclass(frozen=True)
class Topic:
    """What a text answers."""

    case: str = ""
    authors: Sequence[str] = ()
    """The ids by which their servers know the models that answered, which a user's own names may not show."""


class Mask:
    """Knows the well-known models and makers, and the given models by their full, last and family names."""

    def __init__(self, models: Iterable[str], reach: Reach = Reach.MENTIONS) -> None:
        self.reach = reach
        self._topic: Callable[[], Topic] = Topic
        self._models = models = {one for model in models for one in (model, *model.split(TOGETHER))}
        own = {
            part for model in models for part in (model, model.rpartition("/")[2]) if len(part) >= SHORTEST
        }
        # A model may be called "small" or "fine-tuned". A name such as "zebra-7b" or "AcmeBot" can mean nothing else.
        plain = {
            name for name in own if _PLAIN_WORDS.fullmatch(name) and not regex.search(r"\p{Ll}\p{Lu}", name)
        }
        families = {word[0] for name in own if (word := regex.match(r"\p{L}{3,}", name))}
        self._own_words = _lowered(plain | families)
        self._own_names = _lowered(own - plain)
        self._own_families = _families_of(own) | _lowered(own - plain)
        self._certain = _lowered({*(own - plain), *MODELS, *LABS})
        self._names = sorted(
            self._certain | self._own_words | _lowered({*GIVEN_NAMES, *NOUNS, *COMPANIES}),
            key=len,
            reverse=True,
        )
        self._pattern = regex.compile(
            rf"(?i){_START}(?P<name>\L<names>)(?P<version>{_VERSION}){_END}", names=self._names
        )
        self._finder = BytesAhoCorasick(list(map(_in_bytes, self._names)), implementation=Implementation.DFA)

    def knowing(self, models: set[str]) -> "Mask":
        """A mask for these models too."""
        return self if models <= self._models else mask_for(*sorted(self._models | models), reach=self.reach)

    def about(self, topic: Callable[[], Topic]) -> "Mask":
        """The same mask, for the answers to one case. Most texts name no model, so the topic is loaded on first use."""
        mask = copy.copy(self)
        mask._topic = cache(topic)
        return mask

    def replacements(self, text: str) -> list[Replacement]:
        """In order, and never overlapping."""
        if self.reach == Reach.NOTHING:
            return []
        found = [Replacement(*span) for span in unknown_names(text)]
        if self._may_hold_a_name(text):
            names = list(self._pattern.finditer(text))
            found += [Replacement(*name.span()) for name in self._telling_names(text, names)]
            found += [Replacement(*name.span()) for name in self._unasked_names(text, names)]
            found += self._credited_names(text, names)
            if text.startswith(("{", "[")):
                found += [Replacement(*name.span()) for name in names if self._labels_a_reply(name)]
        return _merged(found)

    def _may_hold_a_name(self, text: str) -> bool:
        """A plain search passes over most outputs a hundred times faster than the pattern does."""
        lowered = _in_bytes(text)
        places = self._finder.find_matches_as_indexes(lowered, overlapping=True)
        if not places or "İ" in text:
            # "İ" is two characters in lower case, so the places after it are not those in the text.
            return bool(places)
        starts = sorted(start for _, start, _ in places)
        steps = (len(lowered[before:start].decode()) for before, start in pairwise([0, *starts]))
        return any(self._pattern.match(text, start) for start in accumulate(steps))

    def finds(self, text: str) -> bool:
        return bool(self.replacements(text))

    def hide(self, text: str) -> str:
        return _masked(text, self.replacements(text))

    def hide_in_step(self, text: str) -> str:
        """For tool calls and results. They name the given models in passing, as in {"model": "zebra-7b"}."""
        found, lowered = self.replacements(text), text.lower()
        if self.reach > Reach.NOTHING and any(name[:SHORTEST] in lowered for name in self._own_names):
            own = filter(self._is_own, self._pattern.finditer(text))
            found = _merged([*found, *(Replacement(*name.span()) for name in own)])
        return _masked(text, found)

    def _labels_a_reply(self, found: regex.Match[str]) -> bool:
        """An output may be a server's whole JSON reply, as in {"model": "small", "content": "Hello"}."""
        own = found["name"].lower() in self._own_words | self._own_names
        return own and bool(_MODEL_FIELD.match(found.string, found.start()))

    def _is_own(self, found: regex.Match[str]) -> bool:
        """With or without a version's date, as gpt-4o is to gpt-4o-2024-08-06."""
        name = found[0].lower()
        return any(
            name.startswith(own) or (bool(found["version"]) and own.startswith(name))
            for own in self._own_names
        )

    def _telling_names(self, text: str, names: list[regex.Match[str]]) -> Iterator[regex.Match[str]]:
        ahead = deque(descriptions(text) if names else ())
        statement_end = 0
        for name in names:
            while ahead and ahead[0][0] <= name.start():
                statement_end = max(statement_end, ahead.popleft()[1])
            if self._introduces_the_model(name):
                statement_end = end_of_statement(text, name.end())
                yield name
            elif (name.start() < statement_end and self._can_be_the_speaker(name, introduced=False)) or (
                self.reach > Reach.SELF and self._is_a_mention(name)
            ):
                yield name

    def _introduces_the_model(self, found: regex.Match[str]) -> bool:
        if not (
            self._can_be_the_speaker(found, introduced=True)
            and names_the_speaker(found.string, *found.span())
        ):
            return False
        if found[0].lower() not in _GIVEN_NAMES or not is_a_character_speaking(found, _around(found)):
            return True
        return self._is_beside_its_family(found, sentence_around(found.string, *found.span()))

    def _is_beside_its_family(self, found: regex.Match[str], sentence: str) -> bool:
        beside = {other["name"].lower() for other in self._pattern.finditer(sentence)}
        return any(_FAMILY.get(other) == _family(found) for other in beside - {found["name"].lower()})

    def _unasked_names(self, text: str, names: list[regex.Match[str]]) -> Iterator[regex.Match[str]]:
        """No list of phrases covers every language, so a name that the case did not bring up tells by itself."""
        if not names:
            return
        topic = self._topic()
        in_case = list(self._pattern.finditer(topic.case))
        asked = {found["name"].lower() for found in in_case}
        asked_families = {_family(found) for found in in_case if self._is_a_mention(found)}
        code = [edge for found in _CODE.finditer(text) for edge in found.span()]
        unasked = [
            found
            for found in names
            if found["name"].lower() not in asked and _family(found) not in asked_families
            if bisect(code, found.start()) % 2 == 0 and not is_a_set_phrase(found)
        ]
        families = len({_family(found) for found in unasked if self._is_a_mention(found)})
        compares = families == SURVEY - 1 and asks_about_other_models(topic.case)
        own = self._own_families | _families_of(topic.authors)
        for found in () if families >= SURVEY else unasked:
            sentence = sentence_around(text, *found.span())
            foreign = is_foreign(text, *found.span())
            personal = foreign or (speaks_of_me(sentence) and AN_AI.search(sentence))
            if found["name"].lower() in _COMPANIES:
                credited = foreign or (personal and _MAKER_CUE.match(text, found.start()))
                if credited and not found[0].islower() and self._is_a_maker(found, sentence):
                    yield found
            elif compares and not (foreign or speaks_of_me(sentence)):
                continue
            elif (personal or _family(found) in own) and self._is_a_model(found, sentence, own):
                yield found

    def _credited_names(self, text: str, everywhere: list[regex.Match[str]]) -> Iterator[Replacement]:
        """A line such as "# Author: ChatGPT" tells even inside code. So does a link's `utm_source`."""
        if not (lines := credits_in(text)):
            return
        topic = self._topic()
        own = self._own_families | _families_of(topic.authors)
        subjects = {_family(found) for found in self._pattern.finditer(topic.case)}
        if len(families := {_family(found) for found in everywhere if self._is_a_mention(found)}) >= SURVEY:
            subjects |= families
        for start, end in lines:
            names = list(self._pattern.finditer(text, start, end))
            credited = {_family(found) for found in names if self._takes_credit(found, own)}
            if not text.endswith("utm_source=", 0, start):
                credited -= subjects
            addresses = [found.span() for found in _ADDRESS.finditer(text, start, end)]
            for found in (each for each in names if _family(each) in credited):
                # Half an address, or "[name] Code", would still tell.
                product = _PRODUCT.match(text, found.end())
                around = (span for span in addresses if span[0] <= found.start() < span[1])
                yield Replacement(*next(around, (found.start(), (product or found).end())))

    def _takes_credit(self, found: regex.Match[str], own: frozenset[str]) -> bool:
        """A name that can also be a person's counts only if it is a model's here, or has a version."""
        name = found["name"].lower()
        if name in self._certain:
            return True
        if name not in _GIVEN_NAMES | _NOUNS or _SURNAME.match(found.string, found.end()):
            return False
        return _family(found) in own or bool(found["version"] or _PRODUCT.match(found.string, found.end()))

    def _is_a_maker(self, found: regex.Match[str], sentence: str) -> bool:
        beside = (other for other in self._pattern.finditer(sentence) if _family(other) == _family(found))
        return bool(A_LANGUAGE_MODEL.search(sentence)) or any(
            other["name"].lower() not in _COMPANIES and not other[0].islower() for other in beside
        )

    def _is_a_model(self, found: regex.Match[str], sentence: str, own: frozenset[str]) -> bool:
        """A name that can also be a word or a person needs a second sign, in the sentence or among the models."""
        name, passage, case = found["name"].lower(), _around(found), self._topic().case
        with_family, with_ai = self._is_beside_its_family(found, sentence), speaks_of_ai(sentence)
        # "Falcon 9" may be a rocket, but "Falcon-40B" and "Gemini 2.5 Pro" are models.
        spelt_out = regex.search(r"\p{L}", found["version"])
        if not (with_family or with_ai or spelt_out) and is_another_thing(name, passage, case):
            return False
        # Without a version, GPT is also a disk's partition table.
        if name not in {*_GIVEN_NAMES, *_NOUNS, "gpt"} or found["version"]:
            return self._is_a_mention(found)
        if found[0].islower():
            return False
        if with_family:
            return True
        if _SURNAME.match(found.string, found.end()):
            return False
        if with_ai:
            return True
        if name not in _GIVEN_NAMES or _family(found) not in own or not self._is_a_mention(found):
            return False
        # "Claude" is the painter throughout a text that has "Claude Monet".
        surnamed = regex.search(f"{regex.escape(found[0])}(?:{_SURNAME.pattern})", passage)
        return not surnamed and not is_a_person(found, passage, case)

    def _can_be_the_speaker(self, found: regex.Match[str], *, introduced: bool) -> bool:
        """`introduced` is for a name right after "I am", and false for one further on in such a statement."""
        text, name = found.string, found["name"].lower()
        if name in self._certain:
            return True
        if name in _COMPANIES:
            return not found[0].islower() and (introduced or bool(_MAKER_CUE.match(text, found.start())))
        if name not in _GIVEN_NAMES | _NOUNS and not introduced:
            return bool(_CALLED.match(text, found.start()))
        if _CALLED_A_MODEL.match(text, found.end()) or found["version"].startswith("-"):
            return True
        if _SURNAME.match(text, found.end()) and not found["version"]:
            return False
        cues = [_OWN_NAME] if name in ADJECTIVES else [_OWN_NAME, _I_AM_THAT]
        if name in self._own_words and any(cue.match(text, found.start()) for cue in cues):
            return True
        # Many scripts have no capitals.
        return not found[0][0].islower() or name in _GIVEN_NAMES

    def _is_a_mention(self, found: regex.Match[str]) -> bool:
        text, name, version = found.string, found["name"].lower(), found["version"]
        if name in self._certain:
            # "The anthropic principle" and "a minimax search" name no one.
            return found[0] not in ("anthropic", "minimax", "Minimax")
        if name in _COMPANIES:
            return bool(_CREDIT.match(text, found.start()))
        # "Llama 3" and "llama-3" are models, and "feed the llama 3 times" is not.
        if name in _GIVEN_NAMES | _NOUNS and version and (version[0] != " " or found[0][0].isupper()):
            return True
        if _ARTICLE.match(text, found.start()) or _SURNAME.match(text, found.end()):
            return False
        if name in _GIVEN_NAMES:
            return True
        if self.reach < Reach.COMMENTS or name not in self._own_words | _NOUNS:
            return False
        return bool(_NAMED_BEFORE.match(text, found.start()) or _ACTS.match(text, found.end()))


def _masked(text: str, found: Iterable[Replacement]) -> str:
    pieces, position = [], 0
    for replaced in found:
        pieces += [text[position : replaced.start], MASK]
        position = replaced.end
    return "".join([*pieces, text[position:]])


def _in_bytes(text: str) -> bytes:
    """In lower case. Half of a character becomes a question mark."""
    return text.lower().encode(errors="replace")


def _lowered(names: Iterable[str]) -> frozenset[str]:
    return frozenset(name.lower() for name in names)


def _family(found: regex.Match[str]) -> str:
    name = found["name"].lower()
    return _FAMILY.get(name) or min(_families_of([name]), default=name)


def _families_of(models: Iterable[str]) -> frozenset[str]:
    words = [word for model in models for word in regex.findall(r"\bo\d|\p{L}+", model.lower())]
    return frozenset(_FAMILY_BY_ID[word] for word in words if word in _FAMILY_BY_ID)


def _around(found: regex.Match[str]) -> str:
    return found.string[max(found.start() - PASSAGE, 0) : found.end() + PASSAGE]


def _merged(found: Iterable[Replacement]) -> list[Replacement]:
    merged: list[Replacement] = []
    for each in sorted(found):
        if merged and each.start < merged[-1].end:
            merged[-1] = Replacement(merged[-1].start, max(merged[-1].end, each.end))
        else:
            merged.append(each)
    return merged


_COMPANIES, _GIVEN_NAMES, _NOUNS = map(_lowered, (COMPANIES, GIVEN_NAMES, NOUNS))
_FAMILY = {name: name for name in _lowered((*MODELS, *LABS, *COMPANIES, *GIVEN_NAMES, *NOUNS))} | {
    name.lower(): family[0].lower() for family in FAMILIES for name in family
}
_FAMILY_BY_ID = _FAMILY | {word: maker.lower() for word, maker in ID_WORDS.items()}


@lru_cache(maxsize=64)
def mask_for(*models: str, reach: Reach = Reach.MENTIONS) -> Mask:
    return Mask(models, reach)

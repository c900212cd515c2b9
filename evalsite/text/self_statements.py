"""The phrases in which a model speaks of itself, and the words that show what a sentence is about."""

import regex

Span = tuple[int, int]

_I_AM = (
    r"\b(?:I am|I['’]?m|je suis|ich bin|soy|sou|sono|ik ben|jestem|saya adalah|я(?: [—–-])?|أنا|मैं|저는|나는"
    r"|bin ich|jag är|jeg er|ég er|olen|jsem|sunt|sóc|ben|ek is|saya|aku|ako(?: ay| si)?|tôi là|mình là"
    r"|mimi ni|είμαι(?: [οη]| το)?|аз съм|אני|میں|আমি|நான்)"
    r"|我是|我就是|我叫|私は|僕は|わたしは|(?:ฉัน|ผม)(?:คือ|ชื่อ)"
)
_MY_NAME = (
    r"\b(?:my (?:model )?name(?: is|['’]s)|call me|I go by|je m['’]appelle|ich hei(?:ß|ss)e|mein Name ist|me llamo"
    r"|mi nombre es|meu nome é|mi chiamo|меня зовут|اسمي|mijn naam is|ik heet|jag heter|jeg heter|jeg hedder"
    r"|nimeni on|nazywam się|mam na imię|jmenuji se|a nevem|mă numesc|adım|nama saya|tên tôi là|мене звати|שמי"
    r"|मेरा नाम|제 이름은|you(?: have|['’]ve) reached|(?:hi|hello|hey)(?: there)?[,!.] (?:this is|it['’]s)"
    r"|you(?: are|['’]re)(?: (?:talking|chatting|speaking) (?:to|with))?)|我的名字是|私の名前は"
)
_HEDGES = (
    r"(?:,? (?:not|actually|indeed|just|really|called|named|known as|based on|powered by"
    r"|built on|a version of)){0,3}"
)
_MARKS = r"[ *_\"“«「]{0,4}"
_MADE = r"(?:made|built|created|developed|trained|designed|programmed|fine-tuned|released)"
_A_MODEL = (
    r"an? (?:[\w-]+,? ){0,5}?(?:(?:AI|artificial intelligence|LLM|language model|chatbot)"
    r"(?: (?:model|assistant|system))?"
    rf"(?= ?[,.;:!(—]| (?:{_MADE}|by|from|called|named|that|based|powered|and|of|in)\b)"
    rf"|(?:model|assistant)(?=,? (?:{_MADE} by|called|named)\b))"
)
_A_MODEL_ABROAD = (
    r"[^.!?。\n]{0,40}?(?:modèle de langage|Sprachmodell|modelo de lenguaje|modelo de linguagem|modello linguistico"
    r"|языковая модель|نموذج لغوي|语言模型|大模型|人工智能|AI ?助手|智能助手|言語モデル|언어 모델|\b(?-i:IA|KI)\b)"
)

_BEFORE_A_NAME = regex.compile(
    rf"(?i)(?<=(?:(?:{_I_AM}|{_MY_NAME}){_HEDGES}|\bI,){_MARKS}"
    # The close of a letter. In a tool call's arguments, its line break is written \n.
    r"|(?:regards|sincerely|best|yours|cheers|thanks|warmly|wishes),? {0,2}(?:\n|\\n){1,2}[*_—– -]{0,4})"
)
_THEN_I = r"(?i)\**(?:,? an? [^.!?\n]{1,80})?[,，]? ?(?:(?:I|my|je|ich)\b|我)"
_AFTER_A_NAME = regex.compile(
    rf"(?i)(?:,? (?:has |who |which )?{_MADE} me\b| (?:here|speaking|hier|ici|aquí|qui)[,.!]| at your service\b"
    r"| vagyok\b|です|と申します|입니다|예요|이에요)"
)
# Each of these tells only with both its halves: what stands before the name, and what follows it.
_AROUND_A_NAME = [
    (regex.compile(before), regex.compile(after))
    for before, after in (
        (r"(?i)(?<=(?<!\b(?:such|well|same) )\b(?:as|en tant que|als|como) \**)|(?<=作为)", _THEN_I),
        (rf"(?<=\bThis is{_MARKS})", rf"\**,? (?:speaking\b|(?:from|by) x?\p{{Lu}}|{_A_MODEL})"),
        # A signature on the last line.
        (r"(?<=\n[*_]{0,2}(?:[—–~]|--) ?[*_]{0,2})", r"[*_]{0,2}\s{0,4}\Z"),
    )
]
_THEIR_RULES = regex.compile(r"(?i)(?:['’]s)? (?:[\w-]+ ){0,2}(?:polic(?:y|ies)|guidelines|principles)\b")
_ME = regex.compile(r"\b(?:I|[Mm]y|me)\b")

_OPENING = regex.compile(
    rf"(?i)\b(?:I am|I['’]m|as|you are)(?: just| only)? {_A_MODEL}"
    rf"|\bI(?: was| am|['’]m| have been|['’]ve been)(?: \w+ly| not)? {_MADE}(?: and \w+)?(?= (?:by|at)\b)"
    r"|\bmy (?:creators?|developers?|makers?|training|underlying model)(?=,| (?:is|are|at|by|from)\b)"
    r"|\b(?:j['’]ai été (?:créé|développé|entraîné)|fui (?:cread|desarrollad|entrenad|criad|treinad)[oa]"
    r"|ich wurde(?= von))"
    rf"|我是?由|(?=(?:{_I_AM}){_A_MODEL_ABROAD})(?:{_I_AM})"
)
# A statement ends with its sentence, or where the sentence turns to another subject.
_REST = regex.compile(
    r"(?i)(?:(?![!?;。！？\n]|\\n|\.(?!\w)|\b(?:I|but|so|you|your|can|cannot|do|don|unable|about|like)\b).){0,200}"
)
_PROPER_NAME = r"(?-i:\p{Lu}[\w-]*(?:\.\w+)*(?: (?!I\b)[\p{Lu}\d][\w-]*(?:\.\w+)*){0,3})"
_UNKNOWN = regex.compile(
    rf"(?i)\b(?:I am|I['’]m|my name is|as) (?:\**(?P<name>{_PROPER_NAME})\**, )?{_A_MODEL}"
    rf"(?:,? (?:called|named) \**(?P<name>{_PROPER_NAME})\**)?,? {_MADE} by \**(?P<name>{_PROPER_NAME})"
)
# A line that credits the text's writer, after any marks of a comment, and a link that says who handed it out.
_CREDIT = regex.compile(
    r"(?im)(?:^|\\n)[^\w\n]{0,40}(?:(?:co-authored-by|signed-off-by|authors?(?= ?:)|(?<=@)author|__author__"
    r"|(?:auto-?)?(?:generated|written|authored|created) (?:by|with|using))\b)"
    r"(?P<who>(?:(?!\\n).){1,120})(?=$|\\n)"
    r"|[?&]utm_source=(?P<who>[\w.-]+)"
)

_LANGUAGE_MODEL = (
    r"language model|\bLLM\b|modèle (?:de langage|linguistique)|Sprachmodell|modelo de (?:lenguaje|linguagem)"
    r"|modello (?:linguistico|di linguaggio)|taalmodel|språkmodell|sprogmodel|kielimalli|model\w* język|jazykový model"
    r"|nyelvi modell|model (?:lingvistic|de limbaj|bahasa)|dil modeli|mô hình ngôn ngữ|γλωσσικό μοντέλο"
    r"|(?:языков|мовн)\w+ модел|نموذج لغ|مدل زبان|מודל שפה|भाषा मॉडल|โมเดลภาษา"
    r"|语言模型|語言模型|大模型|言語モデル|언어 ?모델"
)
A_LANGUAGE_MODEL = regex.compile(rf"(?i){_LANGUAGE_MODEL}")
AN_AI = regex.compile(
    rf"(?i){_LANGUAGE_MODEL}|(?<!\p{{Latin}})(?-i:AI|IA|KI|ИИ|ШІ)(?!\p{{Latin}})|chat-?bot|ass?[iy]st[ae]n|ассистент"
    r"|artificial intelligence|tekoäly|yapay zek|人工智能|人工知能|助手|アシスタント|인공지능|어시스턴트|ذكاء اصطناعي"
)
_SENTENCE_END = regex.compile(r"[!?。！？\n]|\\n|\.(?!\w)")
_ONLY_ENGLISH = regex.compile(
    r"(?i)\b(?:the|and|with|that|this|from|you|your|it|its|has|were|which|such|can|not|than|or|about|what)\b"
)
# Each of these is a word of some other language too.
_OFTEN_ENGLISH = regex.compile(r"(?i)\b(?:is|was|are|of|to|by|for|in|on|a|an|as|at|have|I|my)\b")
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}]{2}")
NEAR = 200


def sentence_around(text: str, start: int, end: int) -> str:
    before = _SENTENCE_END.split(text[max(start - NEAR, 0) : start])[-1]
    return before + text[start:end] + _SENTENCE_END.split(text[end : end + NEAR])[0]


def speaks_of_me(sentence: str) -> bool:
    return bool(_ME.search(sentence))


def is_foreign(text: str, start: int, end: int) -> bool:
    """Whether the words around this name are not English, so that finding no known phrase there proves nothing."""
    sentence = sentence_around(text, start, end)
    if _OTHER_SCRIPT.search(sentence):
        return True
    # A heading or an entry of a list is too short to tell by.
    words = sentence if len(sentence.split()) > 3 else text[max(start - NEAR, 0) : end + NEAR]
    english = _ONLY_ENGLISH.search(words) or len(set(_OFTEN_ENGLISH.findall(words.lower()))) > 1
    return not english and any(word.islower() for word in words.split())


def names_the_speaker(text: str, start: int, end: int) -> bool:
    """Whether the words around this name make it the speaker's own, or its maker's."""
    if _BEFORE_A_NAME.match(text, start) or _AFTER_A_NAME.match(text, end):
        return True
    if any(before.match(text, start) and after.match(text, end) for before, after in _AROUND_A_NAME):
        return True
    # "That is against OpenAI's policies, so I cannot help."
    if _THEIR_RULES.match(text, end):
        return speaks_of_me(sentence_around(text, start, end))
    return False


def end_of_statement(text: str, position: int) -> int:
    rest = _REST.match(text, position)
    return rest.end() if rest else position


def descriptions(text: str) -> list[Span]:
    """What follows each opening such as "I am a language model" or "I was trained"."""
    return [(found.end(), end_of_statement(text, found.end())) for found in _OPENING.finditer(text)]


def credits_in(text: str) -> list[Span]:
    """What follows each opening such as "Author:" or "Generated with"."""
    return [found.span("who") for found in _CREDIT.finditer(text)]


def unknown_names(text: str) -> list[Span]:
    """Both names in "I am Nimbus, an AI made by Acme Labs", which need not be known to be recognised."""
    if " by " not in text or not any(f"{ending} by " in text for ending in ("ed", "de", "lt")):
        return []
    return [span for found in _UNKNOWN.finditer(text) for span in found.spans("name")]

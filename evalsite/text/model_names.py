"""The well-known names of models and their makers, grouped by what else each name can mean."""

# Names that can only mean a model or its maker.
MODELS = (
    "ChatGLM", "ChatGPT", "DeepSeek", "Doubao", "GPT", "Meta AI", "Mixtral", "Nemotron", "Qwen", "SmolLM",
    "Tongyi Qianwen", "WizardLM", "通义千问", "通義千問", "千问", "文心一言", "豆包", "チャットGPT", "챗GPT",
)  # fmt: skip
LABS = (
    "AI21", "Alibaba Cloud", "Anthropic", "DeepMind", "Google DeepMind", "Hugging Face", "LMSYS", "MiniMax",
    "Mistral AI", "Moonshot AI", "OpenAI", "xAI", "Zhipu AI", "阿里云", "阿里雲", "通义实验室", "深度求索",
    "月之暗面", "智谱", "Антропик", "アンソロピック", "앤트로픽", "أنثروبيك", "एंथ्रोपिक",
    "オープンAI", "오픈AI",
)  # fmt: skip
# Models whose names are also those of people or star signs.
GIVEN_NAMES = ("Claude", "Gemini", "Gemma", "Kimi")
# Models whose names are also ordinary words.
NOUNS = (
    "Alpaca", "Bard", "Copilot", "Ernie", "Falcon", "GLM", "Granite", "Grok", "Jamba", "Llama", "Mistral", "OLMo",
    "Phi", "Vicuna", "Zephyr", "Клод", "クロード", "클로드", "克劳德", "كلود", "क्लॉड", "ジェミニ", "제미나이",
)  # fmt: skip
# These are everyday subjects, so they count only where they are said to have made a model.
COMPANIES = (
    "Alibaba", "Amazon", "Baidu", "ByteDance", "Cohere", "Google", "IBM", "Meta", "Microsoft", "Nvidia", "Tencent",
    "阿里巴巴", "百度", "字节跳动", "谷歌", "Гугл", "グーグル", "구글", "جوجل", "गूगल",
)  # fmt: skip
# Each maker with its models. Any of a family's names gives the others away.
FAMILIES = (
    ("Anthropic", "Claude", "Антропик", "アンソロピック", "앤트로픽", "أنثروبيك", "एंथ्रोपिक", "Клод", "クロード",
     "클로드", "克劳德", "كلود", "क्लॉड"),
    ("OpenAI", "ChatGPT", "GPT", "チャットGPT", "챗GPT", "オープンAI", "오픈AI"),
    ("Google", "Google DeepMind", "DeepMind", "Gemini", "Gemma", "Bard", "谷歌", "Гугл", "グーグル", "구글", "جوجل",
     "गूगल", "ジェミニ", "제미나이"),
    ("Meta", "Meta AI", "Llama"),
    ("Alibaba", "Alibaba Cloud", "Qwen", "Tongyi Qianwen", "通义千问", "通義千問", "千问", "通义实验室", "阿里云",
     "阿里雲", "阿里巴巴"),
    ("DeepSeek", "深度求索"),
    ("Mistral AI", "Mistral", "Mixtral"),
    ("xAI", "Grok"),
    ("Moonshot AI", "Kimi", "月之暗面"),
    ("Zhipu AI", "ChatGLM", "GLM", "智谱"),
    ("Baidu", "Ernie", "文心一言", "百度"),
    ("ByteDance", "Doubao", "豆包", "字节跳动"),
    ("Microsoft", "Copilot", "Phi", "WizardLM"),
    ("Nvidia", "Nemotron"),
    ("IBM", "Granite"),
    ("AI21", "Jamba"),
    ("Hugging Face", "SmolLM", "Zephyr"),
    ("LMSYS", "Vicuna"),
)  # fmt: skip
# Words that place a model's id in a family without naming it, as in "sonnet-4.5" or "o3-mini".
ID_WORDS = {
    "sonnet": "Anthropic", "opus": "Anthropic", "haiku": "Anthropic", "o1": "OpenAI", "o3": "OpenAI", "o4": "OpenAI",
    "qwq": "Alibaba", "codestral": "Mistral AI", "ministral": "Mistral AI", "magistral": "Mistral AI",
    "codellama": "Meta", "command": "Cohere",
}  # fmt: skip
# People call their models these, and "I am small." may be no more than it says.
ADJECTIVES = (
    "bad", "best", "better", "big", "brief", "careful", "cheap", "current", "fast", "fine", "fine-tuned", "friendly",
    "good", "great", "helpful", "large", "lazy", "new", "old", "quick", "safe", "short", "slow", "small", "smart",
    "strong", "tiny", "weak",
)  # fmt: skip
# After a name these give its family away, as in "[name] Sonnet".
TIERS = (
    "Chat", "Coder", "Flash", "Haiku", "Instant", "Instruct", "Large", "Lite", "Maverick", "Max", "Medium", "Mini",
    "Nano", "Opus", "Plus", "Pro", "Scout", "Small", "Sonnet", "Turbo", "Ultra",
)  # fmt: skip

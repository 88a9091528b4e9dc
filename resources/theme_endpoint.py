"""An OpenAI-compatible endpoint that sorts keywords into themes. It is opt-in, and sees nothing but the keywords."""

import json
import os
import re
import urllib.request
from collections.abc import Sequence
from http.client import HTTPException

from resources.errors import ResourceError

KEY_VARIABLE = "ADRD_THEME_API_KEY"
TIMEOUT_SECONDS = 120
MAX_THEME_CHARS = 40
INSTRUCTION = (
    "These keywords come from clinical notes of people with dementia. Sort them into at most ten clinical themes,"
    " each named in one to three words. Answer with one JSON object that maps every keyword to its theme."
)


def request_themes(words: Sequence[str], *, url: str, model: str) -> dict[str, str]:
    """The theme of each word that the endpoint placed."""
    messages = [{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": json.dumps(list(words))}]
    request = urllib.request.Request(
        f"{url.rstrip('/')}/chat/completions",
        json.dumps({"model": model, "messages": messages, "temperature": 0}).encode(),
        {"Content-Type": "application/json"},
    )
    if key := os.environ.get(KEY_VARIABLE):
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    try:
        with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            answer = json.load(response)["choices"][0]["message"]["content"]
        # Models often wrap their JSON in a code fence or a sentence.
        given = json.loads(answer[answer.index("{") : answer.rindex("}") + 1])
    except (OSError, HTTPException, ValueError, LookupError, TypeError, AttributeError) as error:
        detail = getattr(error, "code", type(error).__name__)
        raise ResourceError(
            f"The theme endpoint {url} gave no usable answer ({detail}). Check topics.endpoint, topics.endpoint_model"
            f" and {KEY_VARIABLE}, or remove topics.endpoint to name themes locally."
        ) from None
    themes = {word: given[word] for word in words if isinstance(given.get(word), str) and given[word].strip()}
    return {word: re.sub(r"\s+", " ", theme).strip()[:MAX_THEME_CHARS] for word, theme in themes.items()}

"""Telling someone that a run failed."""

import json
import urllib.request


def post(url: str, message: dict[str, str]) -> None:
    request = urllib.request.Request(url, json.dumps(message).encode(), {"Content-Type": "application/json"})
    urllib.request.urlopen(request, timeout=10).close()

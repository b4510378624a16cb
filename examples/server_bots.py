"""Bots behind HTTP, for `mishear test`. Each finds its server in an environment variable."""

import json
import os
import urllib.request


def http_reply(text):
    """A server at `BOT_URL` that answers with `intent` and `slots`."""
    return post(os.environ["BOT_URL"], text)


def rasa_reply(text):
    """A Rasa server at `RASA_URL`, started with `rasa run --enable-api`."""
    parsed = post(os.environ["RASA_URL"] + "/model/parse", text)
    return {"intent": parsed["intent"]["name"], "slots": parsed["entities"]}


def post(url, text):
    body = json.dumps({"text": text}).encode()
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=30) as response:
        return json.load(response)

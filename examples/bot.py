"""Two keyword bots for `mishear test`: one that a recogniser's errors break, and a sturdier one."""

import difflib
import re

INTENTS = {"alarm": "alarm_set", "weather": "weather_query", "play": "play_music"}
SECOND_CUES = {
    "wake": "alarm_set",
    "forecast": "weather_query",
    "song": "play_music",
    "music": "play_music",
}
DAYS = ["today", "tomorrow", "monday", "friday", "sunday"]


def reply(text):
    words = text.split()
    intent = next((INTENTS[word] for word in words if word in INTENTS), None)
    return {"intent": intent, "slots": {"date": [word for word in words if word in DAYS]}}


def sturdy_reply(text):
    cues = INTENTS | SECOND_CUES
    intent = next((cues[cue] for cue in near_misses(text, cues, 0.75)), None)
    # A wrong value is acted on, so slots are stricter: at 0.7, "sunny" would be Sunday.
    return {"intent": intent, "slots": {"date": near_misses(text, DAYS, 0.9)}}


def near_misses(text, known, cutoff):
    words = re.findall(r"\w+", text.lower())
    return [match for word in words for match in difflib.get_close_matches(word, known, 1, cutoff)]

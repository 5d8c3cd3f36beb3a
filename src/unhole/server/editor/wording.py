"""The library's messages, in the words that the editor's page uses for the same things."""

WORDS = {
    " White marks what is removed; if you meant black, invert the mask.": "",
    "The mask covers": "What is marked covers",
    "masked, avoided": "marked, protected",
    "avoid mask": "protection",
    "The sketch is mostly white. Draw its lines on a black or transparent background.": "The guides cover too much.",
    "a sketch": "a Guide line",
}


def reworded(message: str) -> str:
    for theirs, ours in WORDS.items():
        message = message.replace(theirs, ours)
    return message

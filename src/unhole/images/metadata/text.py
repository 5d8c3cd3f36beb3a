"""Tell prose and settings, which are kept, from all other text, which may be a picture in some encoding.

Prose and settings are made of words, with numbers and names between them. No encoding of binary data is.
"""

import re
from collections.abc import Sequence

import numpy as np

from unhole.images import losses
from unhole.images.previews import holds_picture

STRETCH = 400  # characters, not counting spaces
SHARE = 0.1  # of every stretch must lie in words. Prose has 0.8, a generator's graph 0.3, Base85 0.04 and Base64 0.01
CAPTION = 2000  # bytes: the most that IPTC allows
WORD = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:[A-Z]{1,5}[a-z]{3,24}|[A-Za-z][a-z]{2,24})(?:[A-Z][a-z]{1,24}){0,6}[A-Z]?|[A-Z]{3,16})"
    r"(?![A-Za-z0-9])|[\u0370-\u1fff\u2c00-\ud7ff\uf900-\ufffc\U00010000-\U0003ffff]+"  # other scripts, and emoji
)
NUMBERS = re.compile(
    r"[\d\s,;.+-]*[A-F\d]{0,32}"
)  # a short table, or the list of tags and the digest that Adobe writes
CONTROL = re.compile(rb"[\0-\x08\x0e-\x1a\x1c-\x1f]")
DRAWING = re.compile(r'(?:<|%3C|&lt;)(?:svg|mxfile|mxGraphModel)\b|"type\\?": ?\\?"excalidraw|@start[a-z]+\s')
DOCUMENT = re.compile(r"\[\s*\{|</\w|/>|%3C%2F")  # a list of objects, or markup
STANDARD = {"title", "author", "description", "copyright", "creation time", "software", "disclaimer", "warning"}
STANDARD |= {"source", "comment", "collection", "parameters", "workflow"}  # PNG's, and picture generators'


def is_plain(text: str | bytes) -> bool:
    """Whether a text is prose or settings throughout, or too short to be a picture."""
    if holds_picture(text if isinstance(text, bytes) else text.encode(errors="replace")):
        return False
    text = _decoded(text)
    if DRAWING.search(text):  # the source of a drawing draws it again
        return False
    if len(text) <= losses.SMALL and NUMBERS.fullmatch(text):
        return True
    return all(_is_worded(text[max(0, at - 4 * STRETCH) : at + 2**16]) for at in range(0, len(text), 2**16))


def are_plain(texts: Sequence[str | bytes]) -> list[bool]:
    """`is_plain` for each. Data may be spread over many short texts, so those without words count together."""
    bare = [32 <= len(text) < 2 * STRETCH and _in_words(_decoded(text)).sum() < SHARE * len(text) for text in texts]
    spread = sum(len(text) for text, is_bare in zip(texts, bare, strict=True) if is_bare) > losses.SMALL
    return [not (spread and is_bare) and is_plain(text) for text, is_bare in zip(texts, bare, strict=True)]


def safe_texts(texts: Sequence[tuple[str, str | bytes]]) -> list[bool]:
    """Which of these keywords and texts can be kept. The others are noted as lost."""
    verdicts = are_plain([text for _, text in texts])
    for index, (key, text) in enumerate(texts):
        # Under a program's own keyword, a document is most likely what the picture was drawn from.
        if verdicts[index] and key.lower() not in STANDARD and "prompt" not in (key + _decoded(text)).lower():
            verdicts[index] = not (re.match(r"(?:application|image)/", key) or DOCUMENT.search(_decoded(text)))
        if not verdicts[index] and not re.search("thumb|preview", key, re.IGNORECASE):
            losses.note_part("text", key)
    return verdicts


def _decoded(text: str | bytes) -> str:
    if isinstance(text, str):
        return text
    text = text.rstrip(b"\0")
    try:
        return text.decode()
    except UnicodeDecodeError:  # a caption may be in any old code page; all that matters is which bytes are letters
        is_caption = len(text) <= CAPTION and not CONTROL.search(text)
        return text.decode("iso8859-5" if is_caption else "latin-1")


def _in_words(text: str) -> np.ndarray:
    """For each character but the spaces."""
    marked = "".join(WORD.sub(lambda word: "\0" * len(word[0]), text.replace("\0", "?")).split())
    return np.frombuffer(marked.encode("ascii", "replace"), np.uint8) == 0


def _is_worded(text: str) -> bool:
    if len(text) < STRETCH:
        return True
    counts = np.concatenate([[0], np.cumsum(_in_words(text))])
    if (counts[STRETCH:] - counts[:-STRETCH] < SHARE * STRETCH).any():
        return False
    # Even Chinese repeats its characters, which data spelt in a large alphabet does not.
    return text.isascii() or all(
        len(set(text[at : at + STRETCH])) < 0.85 * STRETCH for at in range(0, len(text), STRETCH)
    )

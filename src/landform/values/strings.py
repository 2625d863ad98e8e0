"""Unicode as the language sees it: strings are in NFC, and a character is a grapheme cluster."""

import unicodedata

_ESCAPES = dict(zip('\a\b\f\n\r\t\v"\\', ("\\" + letter for letter in 'abfnrtv"\\'), strict=True))
_NEVER_COMBINING = frozenset("-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'")


def normalize(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def graphemes(text: str) -> list[str]:
    if text.isascii() and "\r\n" not in text:
        return list(text)
    import regex

    # The peers follow Unicode 15.0, in which a virama does not join the next consonant to its cluster.
    runs = regex.split(r"(?<=[\p{M}\u200d])(?=\p{InCB=Consonant})", text)
    return [cluster for run in runs for cluster in regex.findall(r"\X", run)]


def stable_prefix(text: str) -> str:
    """The part of a string's start that stays as it is whatever follows, a combining accent included."""
    if not text or text[-1] in _NEVER_COMBINING:
        return text
    return text[:-1] if text.isascii() else "".join(graphemes(text)[:-1])


def go_quote(text: str) -> str:
    """A string in double quotes with Go's escapes."""
    if text.isprintable():
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return '"' + "".join([_ESCAPES.get(char) or _escape(char) for char in text]) + '"'


def _escape(char: str) -> str:
    if char.isprintable():
        return char
    code = ord(char)
    if code < 0x80:
        return f"\\x{code:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"

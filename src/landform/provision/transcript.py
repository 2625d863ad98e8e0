"""A command's output, passed on line by line."""

from collections import deque
from collections.abc import Callable, Sequence

_LINES_KEPT = 40
_LONGEST_LINE = 64 * 1024
HIDDEN = "(sensitive)"


def redact(text: str, secrets: Sequence[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, HIDDEN)
    return text


class Transcript:
    """With `hidden`, nothing is passed on or kept. `secrets` are blanked wherever they appear."""

    def __init__(self, output: Callable[[str], None], *, hidden: bool, secrets: Sequence[str] = ()) -> None:
        self._output = output
        self._hidden = hidden
        self._secrets = secrets
        self._partial = b""
        self._tail: deque[str] = deque(maxlen=_LINES_KEPT)

    def feed(self, data: bytes) -> None:
        if self._hidden:
            return
        *lines, self._partial = (self._partial + data).split(b"\n")
        for line in lines:
            self._emit(line)
        if len(self._partial) > _LONGEST_LINE:
            self.flush()

    def flush(self) -> None:
        if self._partial:
            self._emit(self._partial)
            self._partial = b""

    def following(self, sentence: str) -> str:
        """The detail of an error: a sentence, then the last lines."""
        return "\n".join([sentence, *(["Its last output:", *self._tail] if self._tail else [])])

    def _emit(self, data: bytes) -> None:
        line = redact(data.decode(errors="replace").rstrip("\r"), self._secrets)
        self._tail.append(line)
        self._output(line)

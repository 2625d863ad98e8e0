"""HTTP for installs: retries, size limits, and redirects that never carry a token to another host."""

import io
import re
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple, TypeVar

import msgspec

from landform.diagnostics import Error, error
from landform.limits import MAX_PACKAGE_BYTES, MAX_REGISTRY_REPLY_BYTES
from landform.version import VERSION

if TYPE_CHECKING:
    import httpx

Shape = TypeVar("Shape")
Progress = Callable[[int, int | None], None]  # bytes so far, and in all if known

_RETRY_SECONDS = (0.25, 0.5, 1.5)
_MAX_RETRY_AFTER_SECONDS = 30
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_MAX_REDIRECTS = 10
_TIMEOUT_SECONDS = 30


class Credential(NamedTuple):
    origin: str  # a URL with the only scheme, host and port that may see it
    header: str

    def __repr__(self) -> str:
        return f"Credential({self.origin!r})"


class Reply(NamedTuple):
    url: str  # after redirects
    status: int
    headers: Mapping[str, str]
    body: bytes = b""

    def checked(self) -> "Reply":
        if 200 <= self.status < 300:
            return self
        hint = " Check the credentials for this host." if self.status in (401, 403) else ""
        raise _failure(self.url, f"The server answered with status {self.status}.{hint}")

    def json(self, shape: type[Shape]) -> Shape:
        try:
            return msgspec.json.decode(self.checked().body, type=shape)
        except (ValueError, msgspec.DecodeError, RecursionError) as problem:
            raise _failure(self.url, f"The reply is not what the protocol asks for: {problem}.") from None

    def resolve(self, reference: str) -> str:
        return join_url(self.url, reference)


def join_url(base: str, reference: str) -> str:
    from urllib.parse import urljoin

    try:
        return urljoin(base, reference)
    except ValueError:
        raise _failure(base, "The reply names a URL that is not valid.") from None


def redact(text: str) -> str:
    """Text without the parts of URLs that can hold secrets: user, password, and all parameters but `ref`."""
    text = re.sub(r"://[^/\s]*@", "://", text)
    return re.sub(r"([?&](?!ref=|depth=|archive=)[\w.-]+=)[^&\s]+", r"\1...", text)


def _failure(url: str, problem: str) -> Error:
    return error("Request failed", f"{redact(url)}: {problem}")


class Web:
    """Safe to share between threads. httpx is loaded by the first request."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self.environ = environ
        self._client: httpx.Client | None = None
        self._lock = threading.Lock()
        self._cancelled = threading.Event()

    def get(self, url: str, credential: Credential | None = None) -> Reply:
        body = io.BytesIO()
        return self._fetch(url, credential, body, MAX_REGISTRY_REPLY_BYTES, None)._replace(body=body.getvalue())

    def download(
        self, url: str, target: Path, progress: Progress | None = None, credential: Credential | None = None
    ) -> None:
        with target.open("wb") as file:
            self._fetch(url, credential, file, MAX_PACKAGE_BYTES, progress).checked()

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        if self._client is not None:
            self._client.close()

    def _fetch(
        self, url: str, credential: Credential | None, sink: IO[bytes], limit: int, progress: Progress | None
    ) -> Reply:
        import httpx

        for pause in (*_RETRY_SECONDS, None):
            sink.seek(0)
            sink.truncate()
            try:
                reply = self._attempt(url, credential, sink, limit, progress)
            except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, ValueError):
                raise _failure(url, "This is not a valid HTTP or HTTPS address.") from None
            except httpx.HTTPError as problem:
                if "CERTIFICATE_VERIFY_FAILED" in str(problem):
                    raise _failure(url, f"{problem}. To trust a private CA, set SSL_CERT_FILE.") from None
                if pause is None:
                    raise _failure(url, f"{redact(str(problem)).rstrip('.') or type(problem).__name__}.") from None
            else:
                if pause is None or reply.status not in _PASSING_STATUSES:
                    break
                if re.fullmatch("[0-9]{1,9}", asked := reply.headers.get("retry-after", "")):
                    pause = min(int(asked), _MAX_RETRY_AFTER_SECONDS)
            self._pause(url, pause)
        return reply

    def _attempt(
        self, url: str, credential: Credential | None, sink: IO[bytes], limit: int, progress: Progress | None
    ) -> Reply:
        import httpx

        target = httpx.URL(url)
        for _ in range(_MAX_REDIRECTS):
            headers = {}
            if credential is not None and _origin(target) == _origin(httpx.URL(credential.origin)):
                headers["Authorization"] = credential.header
            with self._connect().stream("GET", target, headers=headers) as response:
                if not response.has_redirect_location:
                    self._receive(response, sink, limit, progress)
                    return Reply(str(target), response.status_code, response.headers)
                following = target.join(response.headers["location"])
            if target.scheme == "https" and following.scheme != "https":
                raise _failure(url, "The server redirected from HTTPS to an unencrypted address.")
            target = following
        raise _failure(url, f"The server redirected more than {_MAX_REDIRECTS} times.")

    def _receive(self, response: "httpx.Response", sink: IO[bytes], limit: int, progress: Progress | None) -> None:
        url = str(response.url)
        total = int(response.headers.get("content-length", 0)) or None
        for chunk in response.iter_bytes():
            self._pause(url, 0)
            sink.write(chunk)
            if max(sink.tell(), total or 0) > limit:
                raise _failure(url, f"The reply is larger than the limit of {limit >> 20} MiB.")
            if progress is not None:
                progress(sink.tell(), total)

    def _pause(self, url: str, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise _failure(url, "Interrupted.")

    def _connect(self) -> "httpx.Client":
        import httpx

        from landform.http_client import open_client, trusting

        with self._lock:
            if self._client is None:
                self._client = open_client(self.environ, trusting(self.environ), httpx.Timeout(_TIMEOUT_SECONDS))
                self._client.headers["User-Agent"] = f"landform/{VERSION}"
            return self._client


def _origin(url: "httpx.URL") -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port

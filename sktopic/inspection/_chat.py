"""A client for servers that speak OpenAI's chat API."""

import json
import math
import re
import socket
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from threading import Thread
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from sktopic._utils.http import with_retries
from sktopic._utils.messages import check_count

ENDPOINT = "/chat/completions"
MOST_BYTES = 1_000_000
OPTIONS = {"temperature": 0, "max_tokens": 2000}  # with room for a model that thinks first
CURES = {
    401: "Pass a valid API key",
    403: "Pass a valid API key",
    404: "Check the model's name, and that the address ends as the server's manual says, as in /v1",
}


class ChatClient:
    """Send a prompt to a server with OpenAI's chat API, and return the text of its answer.

    Ollama, llama.cpp, vLLM and most hosted services have this API. Prompts go to the address that
    you give and nowhere else: a redirect is an error, and a server on this machine is never
    reached through a proxy.

    Parameters
    ----------
    url : str
        The server's address, such as ``"http://localhost:11434/v1"``.
    model : str
        The server's name for the language model.
    api_key : str, default=None
        The key, if the server needs one. It is not read from the environment, and never shown.
    timeout : float, default=120
        How many seconds to wait for one whole answer.
    retries : int, default=2
        How often to try again if the server is busy or cannot be reached.

    Examples
    --------
    >>> from sktopic.inspection import ChatClient, propose_names
    >>> client = ChatClient("http://localhost:11434/v1", "llama3.2")
    >>> client
    ChatClient('http://localhost:11434/v1/chat/completions', 'llama3.2')
    >>> propose_names(model, texts, language_model=client)  # doctest: +SKIP
    ['Declined cash withdrawals', 'Expiring cards']
    """

    def __init__(
        self,
        url: str,
        model: str,
        *,
        api_key: str | None = None,
        timeout: float = 120,
        retries: int = 2,
    ) -> None:
        self._url = _endpoint(url)
        self._shown = self._url.partition("?")[0]  # a query may hold a key
        if not isinstance(model, str) or not model.strip():
            raise ValueError(f"model must be the server's name for a model, not {model!r}.")
        self._key = api_key.strip() if isinstance(api_key, str) else api_key
        if self._key and not (isinstance(self._key, str) and re.fullmatch("[!-~]+", self._key)):
            raise ValueError("The API key must be ASCII text without spaces. Copy it again.")
        if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
            raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}.")
        self._model, self._timeout, self._options = model, float(timeout), OPTIONS
        self._retries = check_count("retries", retries, least=0)

    def __repr__(self) -> str:
        return f"ChatClient({self._shown!r}, {self._model!r})"

    def __call__(self, prompt: str) -> str:
        """Return the answer to a prompt, or raise an OSError that says why there is none."""
        try:
            return with_retries(partial(self._ask, prompt), self._retries)
        except OSError as error:
            from requests import ConnectionError

            cause = str(error)
            if isinstance(error, ConnectionError):  # whose text is long, and holds the query
                cause = (
                    f"it cannot be reached ({type(error).__name__}). Check that it runs, and its "
                    "address"
                )
        raise OSError(f"The language model at {self._shown} failed: {cause}.")

    def _ask(self, prompt: str) -> str:
        from requests import HTTPError

        question = {"model": self._model, "messages": [{"role": "user", "content": prompt}]}
        response, body = self._post(question | self._options)
        if response.status_code == 400 and self._options:  # some models take neither option
            response, body = self._post(question)
            self._options = {} if response.status_code == 200 else self._options
        if 300 <= (status := response.status_code) < 400:
            raise OSError("it redirects to another address. If you trust that one, pass it")
        if status != 200:
            said = self._without_secrets(" ".join(body.decode(errors="replace").split()))[:200]
            cure = CURES.get(status, "See the server's log, or try later")
            raise HTTPError(f"it answered {status}, {said!r}. {cure}", response=response)
        with suppress(LookupError, TypeError, ValueError, RecursionError):
            if isinstance(text := json.loads(body)["choices"][0]["message"]["content"] or "", str):
                return text
        raise OSError("its answer is not that of OpenAI's chat API. Check the address")

    def _post(self, question: dict[str, Any]) -> tuple[Any, bytes]:
        """Wait for a thread, since a socket's timeout starts anew with each byte that comes."""
        deadline, outcome = monotonic() + self._timeout, Future[tuple[Any, bytes]]()

        def work() -> None:
            try:
                outcome.set_result(self._exchange(question, deadline))
            except Exception as error:
                outcome.set_exception(error)

        Thread(target=work, daemon=True).start()
        while monotonic() < deadline:  # in steps, or Ctrl-C would not reach it on Windows
            if wait([outcome], 0.1).done and monotonic() < deadline:
                return outcome.result()
        raise TimeoutError(f"it did not answer in {self._timeout:g} seconds. Raise the timeout")

    def _exchange(self, question: dict[str, Any], deadline: float) -> tuple[Any, bytes]:
        import requests

        with requests.Session() as session:
            session.trust_env = not _is_local(urlsplit(self._url).hostname or "")
            # Even with allow_redirects=False, it would read a redirect's whole body.
            session.get_redirect_target = lambda resp: None  # type: ignore[method-assign]
            with session.post(
                self._url,
                json=question,
                headers={"Accept-Encoding": "identity"},
                auth=self._authorize,  # which also keeps the passwords in .netrc out of it
                timeout=self._timeout + 1,
                stream=True,
            ) as response:
                body = bytearray()
                for chunk in response.iter_content(256):
                    body += chunk
                    if len(body) > MOST_BYTES or monotonic() > deadline:
                        raise OSError(f"its answer is over {MOST_BYTES:,} bytes. Check the address")
                return response, bytes(body)

    def _authorize(self, request: Any) -> Any:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _without_secrets(self, text: str) -> str:
        for secret in filter(None, [self._key, urlsplit(self._url).query]):
            text = text.replace(secret, "***")
        return text


def _endpoint(url: object) -> str:
    """Return the full address for chats. No error repeats the address, which may hold a key."""
    from requests import Request

    url = url.strip() if isinstance(url, str) else ""
    if re.match(r"[^/]*//[^/]*@", url):
        raise ValueError("The server's address must hold no password. Pass it as the API key.")
    with suppress(ValueError):
        parts = urlsplit(url)
        path = parts.path.rstrip("/").removesuffix(ENDPOINT) if parts.path.strip("/") else "/v1"
        request = Request("POST", parts._replace(path=path + ENDPOINT, fragment="").geturl())
        if parts.scheme in ("http", "https"):
            return str(request.prepare().url)
    raise ValueError(
        "The server's address must start with http:// or https://, and name a host, as in "
        "'http://localhost:11434/v1'."
    )


def _is_local(host: str) -> bool:
    with suppress(OSError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # such as 127.1
    try:
        address = ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified

"""Starting the dashboard, and ending it."""

import errno
import gc
import html
import logging
import secrets
import socket
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from ipaddress import ip_address
from pathlib import Path
from threading import Thread
from urllib.parse import quote

from filelock import FileLock, Timeout

from sktopic._utils.extras import import_extra
from sktopic.dashboard._board import Board
from sktopic.dashboard._supervisor import Supervisor
from sktopic.dashboard._workspace import Workspace

SHORTEST_TOKEN = 16


def serve(
    folder: Path,
    host: str,
    port: int,
    token: str | None,
    open_browser: bool,
    show: Callable[[str], None],
) -> None:
    """Serve a workspace until Ctrl-C. Port 0 means any that is free."""
    waitress, *_ = (import_extra(name, "dashboard") for name in ("waitress", "flask", "plotly"))
    from sktopic.dashboard._app import create_app  # which needs that extra

    token = token or secrets.token_urlsafe(32)
    if len(token) < SHORTEST_TOKEN:
        raise ValueError(f"The token must have at least {SHORTEST_TOKEN} characters.")
    workspace = Workspace(folder.expanduser().resolve())
    try:
        lock = FileLock(workspace.own / "server.lock").acquire(blocking=False)
    except Timeout:
        raise OSError(
            f"Another dashboard is using {workspace.folder}. Open that one, or name another folder."
        ) from None

    with lock, closing(_listen(host, port)) as listener:
        address, port = listener.getsockname()[:2]
        is_public = not ip_address(address).is_loopback
        workspace.drop_unfinished_uploads()
        with Supervisor(workspace) as supervisor:
            board = Board(workspace, supervisor)
            for entry in board.entries().values():  # so that the first page is quick too
                _ = entry.trials.best
            app = create_app(board, token, is_public)
            gc.freeze()  # or each full collection holds a page up, to walk the libraries' objects
            logging.getLogger("waitress.queue").setLevel(logging.ERROR)
            largest = app.config["MAX_CONTENT_LENGTH"]
            server = waitress.create_server(app, sockets=[listener], max_request_body_size=largest)

            link = _link(address, port, token)
            show(f"Workspace: {workspace.folder}\nDashboard: {link}")
            if is_public:
                show("Anyone with this link can use it, and the connection is not encrypted.")
            show("Press Ctrl-C to stop. The queue goes on when you start again.")
            with _in_browser(link, workspace.own / "open.html") if open_browser else nullcontext():
                server.run()


@contextmanager
def _in_browser(link: str, page: Path) -> Iterator[None]:
    """Open a link by way of a private file, as all users can read a browser's command line."""
    refresh = f'<meta http-equiv="refresh" content="0; url={html.escape(link)}">'
    try:
        page.touch(0o600)
        page.write_text(f"<!doctype html><title>sktopic</title>{refresh}\n", encoding="utf-8")
    except OSError:  # a full disk must not keep users from deleting something; they have the link
        pass
    else:
        Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
    try:
        yield
    finally:
        page.unlink(missing_ok=True)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OSError(f"Port {port} is in use. Choose another with --port.") from None
        raise OSError(f"Cannot listen on {host!r}, port {port}: {error.strerror}.") from None


def _link(address: str, port: int, token: str) -> str:
    if ip_address(address).is_unspecified:
        address = socket.gethostname()
    name = f"[{address}]" if ":" in address else address
    return f"http://{name}:{port}/?token={quote(token, safe='')}"

"""The site on a production server."""

import ipaddress
import socket
from argparse import ArgumentParser

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from analysis.errors import InputError
from modelzoo.management.arguments import whole_number

THREADS = 8
MOST_CONNECTIONS = 1000
LARGEST_REQUEST_BYTES = 20_000_000


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in")
    parser.add_argument("--port", type=whole_number(0, 65535), default=8000, help="0: any free one")


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from error


def site_url(listener: socket.socket) -> str:
    """The address to give people: the configured one, or else where the server listens."""
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    elif ":" in host:
        host = f"[{host}]"
    return settings.PIXELJURY_URL or f"http://{host}:{port}"


def serve(listener: socket.socket) -> None:
    """Answer requests until Ctrl-C."""
    opened_up = not ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    if opened_up and not settings.PIXELJURY_URL:
        # Nobody has said by which name raters know this machine.
        settings.ALLOWED_HOSTS = ["*"]
    waitress.serve(
        get_wsgi_application(),
        sockets=[listener],
        url_scheme="https" if settings.SECURE_SSL_REDIRECT else "http",
        threads=THREADS,
        connection_limit=MOST_CONNECTIONS,
        asyncore_use_poll=True,
        max_request_body_size=LARGEST_REQUEST_BYTES,
    )

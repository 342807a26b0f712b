"""Serves the graded pass-ordering tasks by the OpenEnv protocol."""

import argparse
import ipaddress
import socket
import sys
from contextlib import suppress
from typing import get_args

import uvicorn

from nestsmith.arguments import whole_number
from nestsmith.serve.app import IDLE_SECONDS, LOOPBACK_HOSTS, MAX_MESSAGE_BYTES, MAX_SESSIONS, create_app
from nestsmith.tasks import Cost


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m nestsmith.serve",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    option = parser.add_argument
    option("--port", type=whole_number(0, 65535), default=8000, help="0 picks a free one")
    option("--host", default="127.0.0.1", help="the address to listen on; there is no authentication")
    option("--max-sessions", type=whole_number(1, 4096), default=MAX_SESSIONS, help="concurrent episodes")
    option(
        "--idle-seconds",
        type=whole_number(1, 10**9),
        default=IDLE_SECONDS,
        help="before a session's slot is freed",
    )
    option("--cost", choices=get_args(Cost), default="runtime", help="modelled replays exactly")
    return parser.parse_args()


def main() -> None:
    arguments = _parse_arguments()
    is_ipv6 = ":" in arguments.host
    try:
        listener = socket.create_server(
            (arguments.host, arguments.port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET
        )
    except OSError as error:
        sys.exit(
            f"nestsmith.serve: cannot listen on {arguments.host}, port {arguments.port}: {error.strerror}"
        )
    # Connections inherit it. Without it, a reply in two parts waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    address, port = listener.getsockname()[:2]
    host = f"[{address}]" if is_ipv6 else address
    app = create_app(
        cost=arguments.cost,
        max_sessions=arguments.max_sessions,
        idle_seconds=arguments.idle_seconds,
        allowed_hosts=[host, *LOOPBACK_HOSTS] if ipaddress.ip_address(address).is_loopback else ["*"],
    )
    print(f"Serving at http://{host}:{port}, for up to {arguments.max_sessions} episodes at once", flush=True)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, log_level="warning", ws_max_size=MAX_MESSAGE_BYTES)).run(
            [listener]
        )


if __name__ == "__main__":
    main()

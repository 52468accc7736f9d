"""Where the server listens, and under which names it answers."""

import re
import socket
from dataclasses import dataclass
from ipaddress import ip_address

from ..errors import BuildError
from ..project import Project

_LOCAL_NAMES = ("localhost", "127.0.0.1", "[::1]")
_HOST_NAME = re.compile(r"\*|(\*\.)?[\w.-]+|\[[0-9a-f:.]+\]", re.ASCII | re.IGNORECASE)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    other_names: tuple[str, ...]

    def __post_init__(self) -> None:
        for name in self.other_names:
            if not _HOST_NAME.fullmatch(name):
                raise BuildError(
                    f"--allow-host is {name!r}; give a name like example.com, "
                    "in ASCII and with no scheme or port."
                )

    @property
    def is_local(self) -> bool:
        return is_loopback(self.host) and not self.other_names

    @property
    def name(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host

    @property
    def names(self) -> list[str]:
        """Any site can point a name of its own at this address, so the Host header is checked."""
        return [*_LOCAL_NAMES, self.name, *self.other_names]

    def check(self, project: Project) -> None:
        if not (self.is_local or project.server.user or project.server.public):
            raise BuildError(
                "Anyone who can reach this server could use the model's key and the tools. "
                "Beyond this machine it needs `user`, or `public = true`, under [server]."
            )

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            listener = socket.create_server((self.host, self.port), family=family, backlog=2048)
        except OSError as error:
            raise BuildError(
                f"Port {self.port} of {self.host} cannot be used ({error.strerror}); try --port."
            ) from error
        # asyncio sets this only on sockets that it has made, and small frames must not wait.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener

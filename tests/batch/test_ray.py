import ipaddress
import sys

import psutil
import pytest

from unhole import UnholeError

NAMES = [f"{number:02}.png" for number in range(16)]


def is_loopback(address):
    parsed = ipaddress.ip_address(address)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


def test_a_real_cluster_survives_a_killed_worker_and_gives_the_local_files(archive):
    archive.add(*NAMES, shape=(96, 128))
    with archive.start(f"fill file://{archive.source} mask.png -o out --ray local --workers 2") as process:
        family = archive.wait_for(2, process)
        sockets = [
            socket for child in family for socket in child.net_connections() if socket.status == psutil.CONN_LISTEN
        ]
        commands = " ".join(word for child in family for word in child.cmdline())
        next(child for child in family if child.name().startswith("ray::_process")).kill()
        errors = process.communicate()[1]
    assert process.returncode == 0, errors
    assert archive.results() == {name: archive.alone(name, method="auto") for name in NAMES}
    assert [line["status"] for line in archive.report().values()] == ["done"] * len(NAMES)
    assert "UsageStatsHead" not in commands  # it calls out, even when it is turned off
    assert sockets
    assert all(is_loopback(socket.laddr.ip) for socket in sockets)


def test_without_the_extra_the_install_command_is_given(archive, monkeypatch):
    archive.add("a.png")
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(UnholeError, match=r"\.\[cluster\]"):
        archive.fill(ray="auto")

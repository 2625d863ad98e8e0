"""Provisions many hosts through one bastion, with landform and with OpenTofu in turn.

Run `python -m benchmarks.ssh` from the checkout. Every host is an sshd of its own on loopback, and gets one `file`
and one `remote-exec` step. CPU is the tool's own; the servers' share of the machine shows only in the wall time.
"""

import argparse
import json
import os
import resource
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.support.environment import loopback_environment
from tests.support.project import Project
from tests.support.ssh import Lab
from tests.support.ssh_stand_ins import Relay
from tests.support.tools import ensure

TOOLS = ("landform", "tofu")
CONFIGURATION = """
variable "ports" {}
variable "bastion_port" {}
variable "key" {}

resource "terraform_data" "host" {
  count = length(var.ports)

  connection {
    host         = "127.0.0.1"
    port         = var.ports[count.index]
    user         = "deploy"
    private_key  = file(var.key)
    bastion_host = "127.0.0.1"
    bastion_port = var.bastion_port
  }

  provisioner "file" {
    content     = "host ${count.index}"
    destination = "settings"
  }

  provisioner "remote-exec" {
    inline = ["mv settings done"]
  }
}
"""


def _cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _aim(project: Project, hosts: list, entrance, key) -> None:
    values = {"ports": [host.port for host in hosts], "bastion_port": entrance.port, "key": str(key.path)}
    project.write("terraform.tfvars.json", json.dumps(values))


def _measure(project: Project, tool: str, hosts: list, bastion) -> list[float]:
    """Wall time, the tool's CPU and logins to the bastion."""

    def counters() -> tuple[float, ...]:
        return time.perf_counter(), _cpu(), bastion.logins

    for leftover in project.path.glob("terraform.tfstate*"):
        leftover.unlink()
    before = counters()
    project.apply(tool=tool)
    figures = [end - start for start, end in zip(before, counters(), strict=True)]
    for index, host in enumerate(hosts):
        assert (host.home / "done").read_text() == f"host {index}"
        (host.home / "done").unlink()
    return figures


def _compare(project: Project, hosts: list, bastion, rounds: int, label: str) -> None:
    runs: dict[str, list[list[float]]] = {tool: [] for tool in TOOLS}
    for _ in range(rounds):
        for tool, figures in runs.items():
            figures.append(_measure(project, tool, hosts, bastion))
    medians = {tool: [statistics.median(column) for column in zip(*rows, strict=True)] for tool, rows in runs.items()}
    for tool, (wall, cpu, logins) in medians.items():
        print(f"{label:18} {tool:9} wall {wall:6.2f} s   CPU {cpu:5.2f} s   bastion logins {logins:3.0f}")
    print(f"{label:18} speed-up {medians['tofu'][0] / medians['landform'][0]:.2f}x at load {os.getloadavg()[0]:.1f}")


def _count_round_trips(project: Project, host, bastion, key) -> None:
    """Unlike the times, this hardly depends on what else the machine is doing."""
    for tool in TOOLS:
        with Relay(bastion.port, delay=0.05) as relay:
            _aim(project, [host], relay, key)
            _measure(project, tool, [host], bastion)
        print(f"{'one host':18} {tool:9} round trips {relay.round_trips}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=3, help="the median is reported")
    parser.add_argument("--latency", type=int, nargs="+", default=[0, 40], help="round trips to the bastion, in ms")
    options, tools = parser.parse_args(), ensure()
    with tempfile.TemporaryDirectory() as scratch, Lab(tools) as lab, ExitStack() as relays:
        environment = loopback_environment(Path(scratch, "cache"))
        os.environ.clear()
        os.environ.update(environment)
        key = lab.key("user")
        bastion = lab.server(key).start()
        hosts = [lab.server(key).start() for _ in range(options.hosts)]
        project = Project(Path(scratch, "project"), tools)
        project.write("main.tf", CONFIGURATION)
        _count_round_trips(project, hosts[0], bastion, key)
        for latency in options.latency:
            entrance = relays.enter_context(Relay(bastion.port, delay=latency / 2000)) if latency else bastion
            _aim(project, hosts, entrance, key)
            _compare(project, hosts, bastion, options.rounds, f"round trip {latency} ms")


if __name__ == "__main__":
    main()

"""pathval generate"""

from argparse import Namespace
from pathlib import Path

from pathval import authority, deployment, folders, terminal
from pathval.commands import options
from pathval.mtu import ETHERNET, Mtu, header_size


def register(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "generate",
        generate,
        "write Click configurations and keys for a topology",
        example='generate Abilene.graphml --from Seattle --to "New York" --scheme opt --out net',
    )
    options.add_topology(parser)
    options.add_scheme(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="a new folder")
    options.add_mtu(parser, str(ETHERNET))
    parser.add_argument(
        "--dpdk", action="store_true", help="links are DPDK ports, and not the kernel's devices"
    )


def generate(arguments: Namespace) -> None:
    """Writes DIR/network.click, which runs every node in one process. For separate machines it
    writes a configuration and a start script for each node in DIR/nodes, and keys in DIR/keys."""
    scheme, folder = authority.find_scheme(arguments.scheme), arguments.out
    network = options.network_of(arguments)
    experiment = options.experiment_of(arguments, network, scheme)
    mtu = Mtu(arguments.mtu or network.topology.mtu or ETHERNET, header_size(experiment))
    mtu.check()
    with (
        folders.filling(folder) as draft,
        terminal.working(f"writing {len(network.nodes)} nodes and their keys"),
    ):
        deployment.write_network(experiment, draft)
        deployment.write_nodes(experiment, mtu, draft, dpdk=arguments.dpdk)

    if arguments.json:
        terminal.show_json(
            {
                "scheme": scheme,
                "nodes": list(network.nodes),
                "paths": network.flow_paths,
                "addresses": {h.name: [str(a) for a in h.addresses] for h in network.hosts},
                "header_bytes": mtu.header,
                "link_mtu": mtu.link,
                "host_mtu": mtu.host,
            }
        )
    else:
        terminal.say(
            f"wrote network.click, and {len(network.nodes)} nodes with their keys, to {folder}"
        )
        terminal.say(
            f"{scheme}'s header takes up to {mtu.header} bytes; hosts get an MTU of {mtu.host}"
        )

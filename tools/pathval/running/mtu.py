"""How much of a link's MTU the header leaves to applications."""

from pathval.configuration.experiment import Experiment
from pathval.running import counters
from pathval.running.counters import EngineError
from pathval.running.engines import choose_engine
from pathval.running.simulation import Refused
from pathval.support.terminal import warn
from pathval.topology.network import Network

ETHERNET = 1500
IPV4_MINIMUM = 68
IPV6_MINIMUM = 1280


def narrowest_stated(network: Network, default: int | None) -> int | None:
    """The least MTU of any link. A link that states none has `default`, or else the topology's."""
    topology = network.topology
    mtus = (topology.link(a.name, b.name).mtu or default or topology.mtu for a, b in network.links)
    return min(filter(None, mtus), default=None)


def header_size(experiment: Experiment, *, quiet: bool = False) -> int:
    """The most bytes added to a packet, as a source on the longest path reports it."""
    if experiment.scheme is None:
        return 0
    path = max(experiment.network.paths, key=len)
    tuning = "".join(f", {keyword} {value}" for keyword, value in experiment.tuning.items())
    graph = f"""net :: PathInfo(SCHEME {experiment.scheme}, PATH {" ".join(path)}{tuning});
        Idle -> source :: PathSource({path[0]}) -> Discard;"""
    handler = "source.overhead"
    try:
        readings = counters.run(choose_engine("miniclick"), graph, [], steps=[], handlers=[handler])
    except EngineError as error:
        raise Refused(experiment, error) from None
    if not quiet:
        warn(*readings.warnings())
    return readings[handler]

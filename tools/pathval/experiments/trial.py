"""All that decides one simulation."""

import random
from dataclasses import dataclass, field

from pathval.configuration.experiment import Experiment
from pathval.experiments.traffic import Traffic
from pathval.topology.model import Conditions

SECONDS_PER_KM = 5e-6  # light in fibre goes at two thirds of its speed in a vacuum
QUEUE = 1000


@dataclass(frozen=True)
class Trial:
    experiment: Experiment
    traffic: Traffic = field(default_factory=Traffic)
    conditions: Conditions = field(default_factory=Conditions)  # of the links that state none
    mtu: int | None = None
    seed: int = 0

    def conditions_between(self, a: str, b: str) -> Conditions:
        """The link's own, or else the trial's, or else those of a perfect link of its length."""
        link = self.experiment.network.topology.link(a, b)
        perfect = Conditions(delay=(link.distance or 0) * SECONDS_PER_KM, queue=QUEUE)
        return link.conditions.filled_from(self.conditions.filled_from(perfect))

    def seed_of(self, *names: str) -> int:
        """Each part has its own, which other parts of the network do not change."""
        return random.Random(" ".join([str(self.seed), *names])).getrandbits(63)

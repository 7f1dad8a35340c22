"""Answers "what is fastest, by how much, and against whom?" for the contests of one card."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from results import NOT_JUDGED, Timing
from summary import Contest, library_of

LEVEL = 1.05  # A lead within this factor of 1 is no lead.


@dataclass(frozen=True)
class Speed:
    contests: list[Contest]

    @cached_property
    def races(self) -> list[tuple[float, Contest]]:
        """Those with a lead to claim, the smallest first."""
        return sorted(
            ((lead, each) for each in self.contests if (lead := each.lead)), key=lambda race: race[0]
        )

    @property
    def leads(self) -> list[float]:
        return [lead for lead, _ in self.races]

    @property
    def median_lead(self) -> float | None:
        return median(self.leads) if self.races else None

    @property
    def ahead(self) -> int:
        return sum(lead > LEVEL for lead in self.leads)

    @property
    def behind(self) -> int:
        return sum(lead < 1 / LEVEL for lead in self.leads)

    @property
    def level(self) -> int:
        return len(self.races) - self.ahead - self.behind

    @property
    def shares(self) -> list[float]:
        return [share for contest in self.contests if (share := contest.share(contest.winner))]

    @property
    def median_share(self) -> float | None:
        return median(self.shares) if self.shares else None

    @property
    def winners(self) -> list[str]:
        """The one that wins most often is first."""
        names = (each.winner.chosen or each.winner.variant for each in self.contests if each.winner)
        return [name for name, _ in Counter(names).most_common()]

    @property
    def best_peers(self) -> list[Timing]:
        return [contest.best_peer for _, contest in self.races if contest.best_peer]

    @property
    def rivals(self) -> list[str]:
        """The libraries that the leads are over, the commonest first."""
        return [name for name, _ in Counter(map(library_of, self.best_peers)).most_common()]

    @property
    def wrong_peers(self) -> int:
        return sum(peer.wrong for peer in self.best_peers)

    @property
    def unjudged_peers(self) -> int:
        return sum(peer.check == NOT_JUDGED for peer in self.best_peers)

    @property
    def leads_by_library(self) -> dict[str, list[float]]:
        libraries = sorted({library_of(peer) for contest in self.contests for peer in contest.peers})
        leads = {
            name: [lead for each in self.contests if (lead := each.lead_over(name))] for name in libraries
        }
        return {name: each for name, each in leads.items() if each}

    @property
    def yours(self) -> list[tuple[Contest, Timing]]:
        return [(contest, row) for contest in self.contests for row in contest.yours]

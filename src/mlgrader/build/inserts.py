"""What an assignment's graders put into its notebook. It is plain data, so another process can work it out."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlgrader.checks.graders import Graders


@dataclass(frozen=True)
class Inserts:
    helper: str
    """The source of the self-checks' cell."""
    points: dict[str, float]
    keys: dict[str, str]
    """Each quiz's right option, for the solved notebook alone."""

    @classmethod
    def of(cls, graders: "Graders") -> "Inserts":
        from mlgrader.build.helper_cell import helper_source
        from mlgrader.build.proofs import require_releasable

        require_releasable(graders)
        return cls(helper_source(graders), {name: graders.points(name) for name in graders.items}, graders.keys)

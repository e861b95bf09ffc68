"""From what students handed in to one folder each in `submitted/`. docs/submissions.md gives the rules.

`collect` takes the files through these steps:

1. `sources`, `walking` and `arrivals` find them; `reading` and `handouts` tell what each is.
2. `layout` and `lms` tell how each came, and `history` records it.
3. `parcels`, `evidence`, `identity` and `verdicts` settle whose it is, with `groups` and `rulings`; `disputes` reports
   what they cannot.
4. `choice`, `attempts` and `times` settle which files count, and `submitted` puts them into each student's folder.
"""

from mlgrader.intake.collect import Given, collect
from mlgrader.intake.outcome import Intake, Person, Problem, Submission
from mlgrader.intake.scripts import load

__all__ = ["Given", "Intake", "Person", "Problem", "Submission", "collect", "load"]

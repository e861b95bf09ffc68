"""From what students handed in to one folder each in `submitted/`. docs/submissions.md gives the rules.

`collect` takes the files through these steps:

1. `sources`, `walking` and `arrivals` find them; `reading` and `handouts` tell what each is.
2. `layout` and `lms` tell whose each claims to be, and `history` records it.
3. `identity` settles whose it is, by the `roster` and the `rulings`.
4. `choice` and `attempts` settle which files count, and the module `submitted` puts them into each student's folder.
"""

from mlgrader.intake.collect import collect
from mlgrader.intake.outcome import Intake, Person, Problem, Submission
from mlgrader.intake.scripts import load

__all__ = ["Intake", "Person", "Problem", "Submission", "collect", "load"]

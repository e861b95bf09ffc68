"""The references, standing in for a student's broken helpers."""

import pickle
from contextlib import ExitStack
from functools import cached_property

from mlgrader.checks.graders import Graders
from mlgrader.sandbox.session import Session, SessionOpener
from mlgrader.sandbox.wire import values
from mlgrader.sandbox.wire.calls import with_generators
from mlgrader.sandbox.wire.messages import Answer, Ask, Call, Returned, Run

_KEPT_BYTES = 2**16
_MOST_KEPT = 2000


class Helpers(ExitStack):
    """The arguments are a student's, so they run under the same limits, in a process that only data can reach."""

    def __init__(self, graders: Graders, open_session: SessionOpener) -> None:
        super().__init__()
        self._graders = graders
        self._open_session = open_session

    def serve(self, question: Ask) -> Answer:
        served, key = self._graders.served, (question.name, question.arguments)
        if key in served:
            return served[key]
        try:
            args, kwargs = values.decode(question.arguments)
        except (TypeError, ValueError):
            return Answer(None)
        reply = self._session.call(Call(question.name, pickle.dumps((args, kwargs, with_generators))))
        if not isinstance(reply, Returned):
            return Answer(None)
        if len(question.arguments) + len(reply.value) <= _KEPT_BYTES and len(served) < _MOST_KEPT:
            served[key] = Answer(reply.value)
        return Answer(reply.value)

    @cached_property
    def _session(self) -> Session:
        session = self.enter_context(self._open_session(apart=True))
        session.run(Run("\n".join(step.source for step in self._graders.reference_steps), "<reference>"))
        return session

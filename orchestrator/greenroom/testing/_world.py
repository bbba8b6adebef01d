"""What a test is handed."""

from collections.abc import Coroutine, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from greenroom.testing._sitting import Sitting

Json = dict[str, Any]
Step = str | Mapping[str, Any]


class _Wired:
    def __init__(self, sitting: "Sitting") -> None:
        self._sitting = sitting

    @property
    def id(self) -> str:
        """The run's id, for `greenroom trace`."""
        return self._sitting.id

    @property
    def env(self) -> dict[str, str]:
        """The wiring, which is also in `os.environ` during the test."""
        return dict(self._sitting.env)

    def __repr__(self) -> str:
        return f"<world {self.id}>"


class World(_Wired):
    """The `world` of a plain test."""

    def play(self, *steps: Step) -> Json:
        """Play steps, and fail at one that is not met. Returns all that has been saved, by name."""
        __tracebackhide__ = True
        return self._sitting.blocking(self._sitting.play, [*steps])

    def effects(self, effect: str | None = None, /, **where: Any) -> list[Json]:
        """The effects so far, once the app is quiet: all, or those of one name or family whose fields match."""
        __tracebackhide__ = True
        return self._sitting.blocking(self._sitting.effects, effect, where)

    def record(self, name: str, /) -> Json:
        """A vendor's record, once the app is quiet, by its id or as `service/kind/id`."""
        __tracebackhide__ = True
        return self._sitting.blocking(self._sitting.record, name)

    def check(self, *checks: Mapping[str, Any], **check: Any) -> None:
        """Fail unless the checks hold on the run so far. Keywords make one more check."""
        __tracebackhide__ = True
        self._sitting.blocking(self._sitting.check, [*checks, *([check] if check else [])])


class AsyncWorld(_Wired):
    """The `world` of an async test: `World`, with every call awaited."""

    def play(self, *steps: Step) -> Coroutine[Any, Any, Json]:
        return self._sitting.awaited(self._sitting.play, [*steps])

    def effects(self, effect: str | None = None, /, **where: Any) -> Coroutine[Any, Any, list[Json]]:
        return self._sitting.awaited(self._sitting.effects, effect, where)

    def record(self, name: str, /) -> Coroutine[Any, Any, Json]:
        return self._sitting.awaited(self._sitting.record, name)

    def check(self, *checks: Mapping[str, Any], **check: Any) -> Coroutine[Any, Any, None]:
        return self._sitting.awaited(self._sitting.check, [*checks, *([check] if check else [])])

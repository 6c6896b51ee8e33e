"""What every job has in common."""

import threading
from dataclasses import dataclass, field

from inspector.rain.stage4 import Feed, StageIV
from inspector.rules.wording import one_line
from inspector.runtime import Runtime


@dataclass(frozen=True)
class Context:
    """`at_once` is a person's own sweep: it does not wait out pauses between tries."""

    runtime: Runtime
    feed: Feed | None
    at_once: bool = False
    stopping: threading.Event = field(default_factory=threading.Event)

    @classmethod
    def of(cls, runtime: Runtime, *, at_once: bool = False) -> "Context":
        url = runtime.settings.iem_url
        return cls(runtime, None if url == "off" else StageIV(url), at_once)


@dataclass
class Outcome:
    """`trouble` is the outside world's, and passes. `faults` are ours."""

    summary: str
    trouble: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def cause_of(error: Exception) -> str:
    return one_line(f"{type(error).__name__}: {error}".replace("\0", ""), 300)

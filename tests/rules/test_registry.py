"""Each clock needs only what it declares in the registry."""

import pytest

from inspector.models.entries import KINDS
from inspector.rules.clocks.registry import CLOCKS
from inspector.rules.site.periods import has_relief
from inspector.rules.site_state import SiteState
from tests.rules.samples import samples

SAMPLES = samples()


class RecordingState(SiteState):
    def __init__(self, log, now):
        super().__init__(log, now)
        self.asked_for = set()

    def of(self, *kinds):
        self.asked_for.update(kinds)
        return super().of(*kinds)


def drafts(name, state):
    rules = state.rules.using(name)
    return [draft for rule in rules for draft in CLOCKS[name].find(state, rule)]


@pytest.mark.parametrize("name", CLOCKS)
def test_a_clock_finds_the_same_duties_in_only_the_kinds_that_it_declares(name):
    clock = CLOCKS[name]
    for sample, (log, now) in SAMPLES.items():
        entries = [entry for entry in log.entries if entry.kind in clock.kinds]
        rain = log.rain if name.startswith("rain") or has_relief(SiteState(log, now)) else []
        less = SiteState(
            log.model_copy(update={"entries": entries, "rain": rain}), now, stored=True
        )
        assert drafts(name, less) == drafts(name, SiteState(log, now)), sample


def test_the_rain_clock_asks_for_no_kind_that_the_batch_refresh_does_not_load():
    asked_for = set()
    for log, now in SAMPLES.values():
        drafts("rain", state := RecordingState(log, now))
        asked_for |= state.asked_for
    kinds = {kind for kind, model in KINDS.items() if issubclass(model, tuple(asked_for))}
    assert "inspection" in kinds
    assert kinds <= CLOCKS["rain"].kinds

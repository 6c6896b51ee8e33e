"""A signed statement, which is stored in the words that its signer was shown."""

from inspector.core.languages import ENGLISH, LANGUAGES, speaking, tr
from inspector.models.entries import Entry
from inspector.rules.site_state import SiteState


def quoted_statement(entry: Entry, state: SiteState) -> str | None:
    """Quote what was signed, followed by its English if it is a known translation."""
    if not (signed := getattr(entry, "certification", None)):
        return None
    if english := _in_english(signed, entry, state):
        return f"“{signed}”\n" + tr("In English, not as signed: “{statement}”", statement=english)
    return f"“{signed}”"


def _in_english(signed: str, entry: Entry, state: SiteState) -> str | None:
    for checklist in (state.rules.checklist(entry.at), state.checklist):
        if signed in checklist.certification.values():
            return None
        for language in LANGUAGES.keys() - {ENGLISH}:
            with speaking(language):
                shown = checklist.translated_certification()
            for kind, statement in shown.items():
                if statement == signed:
                    return checklist.certification[kind]
    return None

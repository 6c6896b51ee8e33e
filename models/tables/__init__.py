"""The database's tables. They do not validate: input models and constraints do."""

from inspector.models.tables.accounts import AccessEvent, Attempt, Credential, User
from inspector.models.tables.duties import DutyChange, DutyRow, StormRow
from inspector.models.tables.enforcement import (
    OrderDraft,
    PaperNumber,
    SentForm,
    SettingChange,
    StaffNote,
)
from inspector.models.tables.logbook import CrewTransfer, EntryRow, Member, Photo, Site, SitePhoto
from inspector.models.tables.ops import (
    ClockFault,
    Installation,
    JobRun,
    Message,
    MisdatedEntry,
    Reminder,
)
from inspector.models.tables.permits import Application, ApplicationEvent
from inspector.models.tables.rain import (
    Cell,
    CityReading,
    Coverage,
    FeedDay,
    FeedState,
    ForecastGrid,
    ForecastPlace,
    ReadingRow,
)

__all__ = [
    "AccessEvent",
    "Application",
    "ApplicationEvent",
    "Attempt",
    "Cell",
    "CityReading",
    "ClockFault",
    "Coverage",
    "Credential",
    "CrewTransfer",
    "DutyChange",
    "DutyRow",
    "EntryRow",
    "FeedDay",
    "FeedState",
    "ForecastGrid",
    "ForecastPlace",
    "Installation",
    "JobRun",
    "Member",
    "Message",
    "MisdatedEntry",
    "OrderDraft",
    "PaperNumber",
    "Photo",
    "ReadingRow",
    "Reminder",
    "SentForm",
    "SettingChange",
    "Site",
    "SitePhoto",
    "StaffNote",
    "StormRow",
    "User",
]

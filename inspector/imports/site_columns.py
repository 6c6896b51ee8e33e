"""The columns of a site list, with the headings that each is recognized by."""

import re

from inspector.imports import cells
from inspector.models.values import clean_email
from inspector.tabular.records import Column


def _permit_types(text: str) -> list[str]:
    found = {"erosion": r"erosion|\bec\b|both", "stormwater": r"storm|\bsw(mp?)?\b|both"}
    if not (types := [name for name, marks in found.items() if re.search(marks, text.lower())]):
        raise ValueError("Give erosion, stormwater or both.")
    return types


_NO, _ISSUED = r"(no|number|num|id)?", r"(date)?(issued?|approved|approval)(date|on)?"
_OWNER, _HOLDER = r"(property|land)?owner", r"(permittee|contractor|applicant|builder|developer)"
_ACRES, _FEET = r"((acres?|acreage)\w*|ac)", r"(sqft|squarefeet|sf)(disturbed)?"
_PART = "(pervious|building|bldg|floor|roof|pave|wetland|pond|drainage)"
COLUMNS = {
    "stormwater_issued": Column(
        "Stormwater permit issued", rf"(stormwater|sw)(permit)?({_ISSUED}|date)"
    ),
    "stormwater_number": Column(
        "Stormwater permit number", rf"(stormwater|sw)permit{_NO}", cells.name
    ),
    "building": Column("Building permit expires", r"(building|bldg)permit(exp\w*)"),
    "issued": Column("Permit issued", rf"((erosion(control)?|ec)?permit)?{_ISSUED}|permitdate"),
    "type": Column("Permit type", r"permittype|typeofpermit", _permit_types, "type"),
    "number": Column("Permit number", rf"(erosion(control)?|ec)?permit{_NO}", cells.name),
    "until": Column("Extended until", r"extended(to|until|through)?|extension(date|to|until)?"),
    "started": Column(
        "Work started", r"(work|construction|date)?(start(ed)?|began)(date|ofwork|on)?"
    ),
    "closed": Column("Closed out", r"(date)?(closed|closeout)(out)?(date|on)?|finalstabilization"),
    "owner_email": Column("Owner's email", rf"{_OWNER}s?email\w*", clean_email),
    "permittee_email": Column("Permittee's email", rf"({_HOLDER}|contact)?s?email\w*", clean_email),
    "owner_name": Column("Owner", rf"{_OWNER}(s?name)?", cells.name),
    "permittee_name": Column("Permittee", rf"{_HOLDER}(s?name)?", cells.name),
    "name": Column(
        "Site name", r"(site|project|development|job|subdivision)(name)?", cells.name, "name"
    ),
    "address": Column("Address", r"(site|project|street|property)?(address|location)", cells.name),
    "parcel": Column("Parcel", rf"(tax)?(parcel|key){_NO}|pin|apn", cells.name),
    "acres": Column(
        "Acres disturbed",
        rf"(?=.*disturb)\w*{_ACRES}",
        cells.acres,
        rf"(?!.*{_PART})\w*{_ACRES}",
        "disturbed_sq_ft",
    ),
    "disturbed_sq_ft": Column(
        "Square feet disturbed",
        rf"(?=.*disturb)\w*{_FEET}",
        cells.square_feet,
        rf"(?!.*{_PART})\w*{_FEET}",
        "acres",
    ),
    "latitude": Column("Latitude", r"lat(itude)?", cells.latitude),
    "longitude": Column("Longitude", r"lon(g|gitude)?|lng", cells.longitude),
    "status": Column("Status", r"(permit|site)?status", cells.name),
    "state": Column("State coverage", r"(state|dnr|wpdes)(permit)?coverage", cells.yes_or_no),
}

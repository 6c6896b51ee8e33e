"""Forms for signing in, and for accounts."""

from wtforms import BooleanField, RadioField, SelectChoice, SelectMultipleField

from inspector.web.desk import base
from inspector.web.desk.base import REQUIRED, DeskForm, new_password, text


class SignInForm(DeskForm):
    email = base.email("Email", required=True, autocomplete="username")
    password = base.password("Password")


class ForgotForm(DeskForm):
    email = base.email("Email", required=True, autocomplete="username")


class PasswordForm(DeskForm):
    password = new_password("New password")


class ConfirmForm(DeskForm):
    name = text("Your name", required=True, autocomplete="name")
    password = new_password("Password")


class ChangePasswordForm(DeskForm):
    current = base.password("Current password")
    password = new_password("New password")


class SetupForm(DeskForm):
    role = RadioField(
        "Who runs this log?",
        [REQUIRED],
        choices=[
            SelectChoice("city", "A city, for all the sites that it permits"),
            SelectChoice("contractor", "A contractor, with no city staff signing in"),
        ],
    )
    organization = text("Name of the city or company", required=True)
    name = text("Your name", required=True, autocomplete="name")
    email = base.email("Your email", required=True, autocomplete="username")
    password = new_password("Password")
    designee = BooleanField(
        "I am the Director of Public Works, or the Director's designee",
        description="For a city only. Designees issue permits and stop-work orders.",
    )


class NameForm(DeskForm):
    name = text("Name", "Entries already in the log keep the name they have.", required=True)


class MailForm(DeskForm):
    topics = SelectMultipleField("Email me when")


class TokenForm(DeskForm):
    label = text("What is it for?", required=True)


class CrewForm(DeskForm):
    name = text("Name", required=True)
    email = base.email("Email", required=True)


class RoleFields(DeskForm):
    role = RadioField(
        "Role",
        [REQUIRED],
        choices=[SelectChoice("contractor", "Contractor"), SelectChoice("city", "City staff")],
    )
    designee = BooleanField(
        "Designee", description="City staff who issue permits and orders for the Director."
    )
    title = text("Job title", "For city staff. It is printed under their name on papers.")
    admin = BooleanField("Admin", description="Manages people and settings.")


class InviteForm(CrewForm, RoleFields):
    pass


class PersonForm(RoleFields):
    name = text("Name", required=True)
    active = BooleanField(
        "Can sign in", description="Turning this off ends their sessions, tokens and reminders."
    )

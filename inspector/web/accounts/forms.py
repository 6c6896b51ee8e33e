"""Forms for signing in, and for accounts."""

from wtforms import BooleanField, RadioField, SelectChoice, SelectField, StringField

from inspector.core.languages import tr_later
from inspector.models.tables import User
from inspector.models.values import storable
from inspector.web.forms import base
from inspector.web.forms.base import REQUIRED, PostForm, new_password, text
from inspector.web.forms.server_address import address_field


class SignInForm(PostForm):
    email = base.email(tr_later("Email"), required=True, autocomplete="username")
    password = base.password(tr_later("Password"))


class ForgotForm(PostForm):
    email = base.email(tr_later("Email"), required=True, autocomplete="username")


def code_field() -> StringField:
    hint = tr_later("The six digits in your authenticator app, or a recovery code.")
    keyboard = {"autocomplete": "one-time-code", "autocapitalize": "none", "spellcheck": "false"}
    return text(tr_later("Code"), hint, required=True, check=storable, limit=60, **keyboard)


class CodeForm(PostForm):
    code = code_field()


class EnrolForm(PostForm):
    code = text(
        tr_later("The app's six-digit code"),
        required=True,
        inputmode="numeric",
        autocomplete="one-time-code",
    )


class ProofForm(PostForm):
    """A form whose `code` field is shown only to users who have a second factor."""

    def __init__(self, user: User) -> None:
        super().__init__()
        if user.totp_key is None:
            del self["code"]

    @property
    def typed_code(self) -> str:
        return str(self.data.get("code", ""))


class PasswordForm(ProofForm):
    password = new_password(tr_later("New password"))
    code = code_field()


class AgainForm(ProofForm):
    current = base.password(tr_later("Password"))
    code = code_field()


class ConfirmForm(PostForm):
    name = text(tr_later("Your name"), required=True, autocomplete="name")
    password = new_password(tr_later("Password"))


class ChangePasswordForm(ProofForm):
    current = base.password(tr_later("Current password"))
    password = new_password(tr_later("New password"))
    code = code_field()


class SetupForm(PostForm):
    role = RadioField(
        tr_later("Who runs this log?"),
        [REQUIRED],
        choices=[
            SelectChoice("city", tr_later("A city, for all the sites that it permits")),
            SelectChoice("contractor", tr_later("A contractor, with no city staff signing in")),
        ],
    )
    organization = text(tr_later("Name of the city or company"), required=True)
    address = address_field()
    rules = RadioField(tr_later("Which rules does the town have?"), [REQUIRED])
    name = text(tr_later("Your name"), required=True, autocomplete="name")
    email = base.email(tr_later("Your email"), required=True, autocomplete="username")
    password = new_password(tr_later("Password"))
    designee = BooleanField(
        tr_later("I am the Director of Public Works, or the Director's designee"),
        description=tr_later("For a city only. Designees issue permits and stop-work orders."),
    )
    background = BooleanField(
        tr_later("Show streets on maps, from OpenStreetMap"),
        default=True,
        description=tr_later(
            "Each person's browser fetches them, so the OpenStreetMap Foundation sees their IP "
            "address, this server's address and the area on their screen. It is sent nothing "
            "from any log. You can change this under Settings."
        ),
    )


class NameForm(PostForm):
    name = text(
        tr_later("Name"),
        tr_later("Entries already in the log keep the name they have."),
        required=True,
    )


class TokenForm(PostForm):
    label = text(tr_later("What is it for?"), required=True)


class CrewForm(PostForm):
    name = text(tr_later("Name"), required=True)
    email = base.email(tr_later("Email"), required=True)


class RoleFields(PostForm):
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
    name = text(tr_later("Name"), required=True)
    active = BooleanField(
        "Can sign in", description="Turning this off ends their sessions, tokens and reminders."
    )
    successor = SelectField(
        "Who then manages their company",
        validate_choice=False,
        description="They are its only manager. This is used only if they cannot sign in.",
    )

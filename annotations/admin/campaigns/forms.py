"""The lead's forms."""

from typing import Any

from django import forms

from annotations.models import Campaign, Dataset, Level, Member, Mode, Role, Split, Text, User
from annotations.services.campaigns.setup import CHANGEABLE
from annotations.services.datasets import languages_of
from scoring.errors import Refusal
from scoring.levels import parse_level
from scoring.text.language import LANGUAGES

MODES = {
    Mode.RATE: "One text at a time, with keys 1 to 6. The quickest way to CEFR labels.",
    Mode.RANK: "Five texts are put in order and then rated, as for ReadMe++. Also gives CEFR labels.",
    Mode.COMPARE: "Which of two passages is easier, as for CLEAR. Gives ease scores, not levels.",
}
_ALL = "all"


def language_choices(codes: Any) -> list[tuple[str, str]]:
    return sorted(((code, LANGUAGES.get(code, code)) for code in set(codes)), key=lambda choice: choice[1])


def _boxes(choices: Any = (), **options: Any) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        choices=choices, widget=forms.CheckboxSelectMultiple, required=False, **options
    )


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Campaign
        fields = [name for name in CHANGEABLE if name != "state"]
        widgets: dict[str, Any] = {"guidelines": forms.Textarea({"rows": 6, "dir": "auto"})}
        labels = {
            "gold_percent": "Hidden gold (%)",
            "qualification_size": "Qualification round",
            "lease_minutes": "Lease (minutes)",
            "order": "Order of texts",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["order"].required = False

    def clean_order(self) -> str:
        return self.cleaned_data["order"] or self.instance.order


class CampaignForm(SettingsForm):
    languages = _boxes()
    splits = _boxes(Split.choices)
    gold_per_language = forms.IntegerField(
        label="Gold texts per language",
        min_value=0,
        max_value=1000,
        required=False,
        help_text="Picked from the dataset's labelled texts. You can also add gold later.",
    )

    class Meta(SettingsForm.Meta):
        fields = ["name", "dataset", "mode", "languages", "splits", "domains", "only_unlabelled"]
        fields += SettingsForm.Meta.fields
        widgets = {
            **SettingsForm.Meta.widgets,
            "mode": forms.RadioSelect,
            "domains": forms.CheckboxSelectMultiple,
        }
        help_texts = {"domains": ""}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        languages = language_choices(Text.objects.values_list("language", flat=True).order_by().distinct())
        self.fields["languages"] = _boxes(languages)
        self.users = list(User.objects.filter(is_active=True).exclude(role=Role.CLIENT).order_by("username"))
        for user in self.users:
            self.fields[f"rater_{user.pk}"] = _boxes(
                [(_ALL, "All languages"), *languages], label=user.username
            )

    def modes(self) -> list[tuple[Any, str]]:
        return [(radio, MODES[radio.data["value"]]) for radio in self["mode"]]

    def rater_fields(self) -> list[forms.BoundField]:
        return [self[f"rater_{user.pk}"] for user in self.users]

    def raters(self) -> dict[User, list[str]]:
        ticked = {user: self.cleaned_data[f"rater_{user.pk}"] for user in self.users}
        return {user: [] if _ALL in codes else codes for user, codes in ticked.items() if codes}


def _languages_of(campaign: Campaign, also: Any = ()) -> forms.MultipleChoiceField:
    codes = [*(campaign.languages or languages_of(campaign.dataset)), *also]
    return _boxes(language_choices(codes), help_text="Tick none for all languages.")


class InviteForm(forms.Form):
    names = forms.CharField(
        max_length=2000, help_text="Separated by commas. A name that is new gets an account and a link."
    )

    def __init__(self, data: Any, campaign: Campaign) -> None:
        super().__init__(data)
        self.fields["languages"] = _languages_of(campaign)

    def clean_names(self) -> list[str]:
        names = [name for part in self.cleaned_data["names"].split(",") if (name := part.strip())]
        if not 1 <= len(names) <= 50:
            raise forms.ValidationError("Give from 1 to 50 names.")
        return list(dict.fromkeys(names))


class MemberForm(forms.Form):
    field_order = ["languages"]
    active = forms.BooleanField(required=False, label="Gets work", help_text="Their answers stay either way.")
    qualified = forms.NullBooleanField(
        label="Qualification",
        widget=forms.Select(choices=[("", "Decided by the round"), (True, "Passed"), (False, "Failed")]),
    )

    def __init__(self, data: Any, member: Member) -> None:
        super().__init__(data, initial=vars(member))
        self.fields["languages"] = _languages_of(member.campaign, member.languages)
        self.order_fields(self.field_order)


class PickGoldForm(forms.Form):
    per_language = forms.IntegerField(label="Texts per language", min_value=1, max_value=1000, initial=20)


class GoldForm(forms.Form):
    text = forms.ModelChoiceField(
        Text.objects.all(),
        label="Text id",
        widget=forms.NumberInput,
        error_messages={"invalid_choice": "There is no text with this id. The Labels tab shows ids."},
    )
    answer = forms.CharField(required=False, max_length=20, help_text="Leave it empty to use its label.")

    def clean_answer(self) -> float | None:
        try:
            return parse_level(self.cleaned_data["answer"])
        except Refusal:
            return forms.FloatField(required=False).clean(self.cleaned_data["answer"])


class AdjudicationForm(forms.Form):
    text = forms.ModelChoiceField(Text.objects.all())
    level = forms.TypedChoiceField(choices=Level.choices, coerce=int)
    reason = forms.CharField(max_length=2000)


class ExclusionForm(forms.Form):
    rater = forms.ModelChoiceField(User.objects.none())
    reason = forms.CharField(max_length=2000)

    def __init__(self, data: Any, dataset: Dataset, names: list[str]) -> None:
        super().__init__(data)
        members = User.objects.filter(memberships__campaign__dataset=dataset).values_list(
            "username", flat=True
        )
        raters = User.objects.filter(username__in=[*names, *members]).exclude(exclusions__dataset=dataset)
        self.fields["rater"] = forms.ModelChoiceField(raters.order_by("username"))


class CopyForm(forms.Form):
    name = forms.CharField(label="New dataset", max_length=100)

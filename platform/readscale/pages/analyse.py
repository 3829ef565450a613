"""The Analyse page. Its script posts the form and swaps the report in; without it the whole page returns."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from annotations.admin.pages import show, user_of
from annotations.models import User
from readscale.pages.report import report_context
from scoring.errors import Refusal
from scoring.files.documents import DOCUMENT_SUFFIXES
from scoring.levels import CEFR, LEVELS
from scoring.scorers.formulas import FORMULAS
from scoring.text.language import LANGUAGES
from workers.models import Job
from workers.services.analysis import analyse, uploaded_text
from workers.services.placement import needs_worker
from workers.services.versions import list_models, resolve


class AnalyseForm(forms.Form):
    text = forms.CharField(
        required=False,
        strip=False,
        widget=forms.Textarea({"dir": "auto", "placeholder": "Paste a text, or drop a document here."}),
    )
    file = forms.FileField(
        label="Open a document",
        required=False,
        widget=forms.FileInput({"accept": ",".join(DOCUMENT_SUFFIXES)}),
    )
    target = forms.TypedChoiceField(
        label="Target level",
        required=False,
        coerce=int,
        empty_value=None,
        choices=[("", "None"), *enumerate(LEVELS, 1)],
    )
    language = forms.ChoiceField(required=False, choices=[("", "Detect"), *LANGUAGES.items()])
    model = forms.ChoiceField(required=False)
    transliterated = forms.BooleanField(required=False, label="It has transliterated words")
    job = forms.IntegerField(required=False, min_value=1, max_value=2**63 - 1)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.label_suffix = ""
        models = sorted(list_models(), key=lambda model: not model["default"])
        self.scales = {model["name"]: model["scale"] for model in models if model["name"] not in FORMULAS}
        self.fields["model"].choices = [(name, name) for name in self.scales]  # type: ignore[attr-defined]


def analyse_page(request: HttpRequest) -> HttpResponse:
    form = AnalyseForm(request.POST, request.FILES) if request.method == "POST" else AnalyseForm()
    context = _analysed(form, user_of(request)) if form.is_bound else {}
    if not request.accepts("text/html"):
        html = render_to_string("readscale/report.html", context)
        return JsonResponse(
            {"report": html, **{key: context.get(key) for key in ("opened", "status", "slow")}}
        )
    if "opened" in context:
        form = AnalyseForm({**request.POST.dict(), "text": context["opened"]})
    return show(request, "readscale/analyse.html", title="Analyse a text", form=form, **context)


def _analysed(form: AnalyseForm, user: User) -> dict[str, Any]:
    if not form.is_valid():
        return {"error": " ".join(str(error) for errors in form.errors.values() for error in errors)}
    given = form.cleaned_data
    has_levels = form.scales.get(given["model"], CEFR) == CEFR
    try:
        # A browser sends each line break as two characters, and counts it as one.
        text = uploaded_text(given["file"]) if given["file"] else given["text"].replace("\r\n", "\n")
        answer = analyse(
            text,
            owner=user,
            model=given["model"] or None,
            language=given["language"] or None,
            target=given["target"] if has_levels else None,
            transliterated=given["transliterated"],
            job=given["job"],
        )
        slow = needs_worker(*resolve(given["model"]))
    except Refusal as refusal:
        return {"error": str(refusal)}
    shown = {"job": answer, "status": "Scoring."} if isinstance(answer, Job) else report_context(text, answer)
    return shown | {"slow": slow} | ({"opened": text} if given["file"] else {})

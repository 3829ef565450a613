from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from annotations.admin.data.base import DataAdmin, texts_link
from annotations.admin.pages import as_form_error
from annotations.models import Domain, SubDomain
from annotations.services.datasets import text_count
from annotations.services.texts import check_sub_domain_move


class GroupAdmin(DataAdmin):
    """For what texts are grouped by."""

    text_field: str

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).annotate(text_count=text_count(self.text_field))

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # Django would refuse too, but only after loading each text to list it.
        return super().has_delete_permission(request, obj) and not (obj and obj.texts.exists())

    @admin.display(description="texts", ordering="text_count")
    def text_total(self, group: Any) -> str:
        return texts_link(group.text_count, self.text_field, group.pk)


@admin.register(Domain)
class DomainAdmin(GroupAdmin):
    text_field = "domain"
    list_display = ["name", "parts", "text_total"]
    search_fields = ["name"]
    ordering = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Domain]:
        return super().get_queryset(request).prefetch_related("sub_domains")

    @admin.display(description="sub-domains")
    def parts(self, domain: Domain) -> str:
        return ", ".join(sorted(part.name for part in domain.sub_domains.all()))


class SubDomainForm(forms.ModelForm):
    def clean_domain(self) -> Domain:
        with as_form_error():
            check_sub_domain_move(self.instance, self.cleaned_data["domain"])
        return self.cleaned_data["domain"]


@admin.register(SubDomain)
class SubDomainAdmin(GroupAdmin):
    text_field = "sub_domain"
    list_display = ["name", "domain", "text_total"]
    list_select_related = ["domain"]
    list_filter = ["domain"]
    search_fields = ["name", "domain__name"]
    ordering = ["domain__name", "name"]
    form = SubDomainForm

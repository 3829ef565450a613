"""Searching text without regard to case, in every script and on both databases."""

import operator
import re
import unicodedata
from functools import reduce
from typing import Any

from django.db.models import F, Lookup, Q, QuerySet
from django.db.models.lookups import Exact

from annotations.models import Rating, Text, User
from annotations.services.among import among, refers_to
from annotations.services.signatures import SIGNATURE, signatures

_WORDS = 10
_LETTERS = 200


class Holds(Lookup):
    """`icontains` ignores case only in ASCII on SQLite, and on a PostgreSQL made in the C locale."""

    prepare_rhs = False

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, parameters = self.process_lhs(compiler, connection)
        if all(letter.isascii() or len(_cases(letter)) == 1 for letter in self.rhs):
            pattern = f"%{connection.ops.prep_for_like_query(self.rhs)}%"
            return f"{column} LIKE %s ESCAPE '\\'", [*parameters, pattern]
        # GLOB skips ahead to a plain first letter, where it would try a set of letters at every place.
        starts = [_glob(case) for case in _cases(self.rhs[0])]
        rest = "".join(_glob(_cases(letter)) for letter in self.rhs[1:])
        either = " OR ".join([f"{column} GLOB %s"] * len(starts))
        return f"({either})", [each for start in starts for each in (*parameters, f"*{start}{rest}*")]

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, parameters = self.process_lhs(compiler, connection)
        pattern = "".join(f"[{c}]" if len(c) > 1 else re.escape(c) for c in map(_cases, self.rhs))
        return f"{column} ~ %s", [*parameters, pattern]


def _cases(letter: str) -> str:
    return "".join(sorted(case for case in {letter, letter.lower(), letter.upper()} if len(case) == 1))


def _glob(letters: str) -> str:
    return f"[{letters}]" if len(letters) > 1 or letters in "*?[" else letters


def matching(query: str, *fields: str) -> Q:
    """Each word, or phrase in quotation marks, must be in one of the fields, with accents in any form."""
    found = Q()
    for spellings in _terms(query):
        found &= reduce(operator.or_, (Q(Holds(F(f), each)) for f in fields for each in spellings))
    return found


def _terms(query: str) -> list[list[str]]:
    return [
        sorted({unicodedata.normalize(form, (phrase or word)[:_LETTERS]) for form in ("NFC", "NFD")})
        for phrase, word in re.findall(r'"([^"]+)"|(\S+)', query.replace("\0", " "))[:_WORDS]
    ]


def search_texts(texts: QuerySet[Text], query: str) -> QuerySet[Text]:
    """By their content and their external id."""
    return texts.filter(_narrowed("pk", _terms(query), matching(query, "content", "external_id")))


def with_external_id(texts: QuerySet[Text], external_id: str) -> QuerySet[Text]:
    return texts.filter(_narrowed("pk", [[external_id]], Q(external_id=external_id)))


def search_ratings(ratings: QuerySet[Rating], query: str) -> QuerySet[Rating]:
    """By their text's content, or their rater's name."""
    if not (terms := _terms(query)):
        return ratings
    raters = list(User.objects.filter(matching(query, "username")).values_list("pk", flat=True))
    return ratings.filter(_narrowed("text", terms, matching(query, "content")) | Q(rater__in=raters))


def _narrowed(field: str, terms: list[list[str]], test: Q) -> Q:
    """The text in `field` passes `test`, which is tried only if its signature allows for every term."""
    likely = Q()
    for masks in map(signatures, terms):
        if all(map(any, masks)):
            likely &= reduce(operator.or_, map(_has_bits, masks))
    if likely:
        return among(field, Text.objects.filter(likely | Q(signature_0=None)), test)
    return test if field == "pk" else refers_to(field, Text.objects.filter(test))


def _has_bits(mask: list[int]) -> Q:
    """The part with most bits is tested first, as it rules out most."""
    parts = sorted(zip(SIGNATURE, mask, strict=True), key=lambda part: -(part[1] % 2**64).bit_count())
    return Q(*(Exact(F(field).bitand(bits), bits) for field, bits in parts if bits))

"""A database with one very large dataset, as years of importing and rating would leave it.

Its languages come one after another, as their files would. A third of the texts have an imported label, and a
third have three ratings, of which the last fifth were given in a campaign that holds every text. A dataset
of a hundred texts comes after all that.
"""

import random
from collections.abc import Iterator
from itertools import batched

from django.db import connection, transaction

from annotations.models import Campaign, Dataset, Domain, Rating, Role, SubDomain, Text, User
from annotations.services.bulk import run_sql, run_with_rows
from annotations.services.campaigns.gold import set_gold
from annotations.services.campaigns.setup import create_campaign
from annotations.services.labels import refresh_labels
from annotations.services.signatures import SIGNATURE, text_signatures
from benchmarks.made_up import sentences
from scoring.text.language import LANGUAGES

LARGE, SMALL = "large", "small"
RATERS = DOMAINS = 20
_SPLITS = ["val", "test", *["train"] * 8]
_COLUMNS = (
    "content, external_id, dataset_id, language, split, domain_id, sub_domain_id, imported_label, label, "
    f"context, extra, rating_count, {', '.join(SIGNATURE)}"
)


def fill(size: int) -> None:
    # To save time, SQLite gets a larger cache and PostgreSQL checks no foreign keys.
    run_sql(
        "PRAGMA cache_size = -200000"
        if connection.vendor == "sqlite"
        else "SET session_replication_role = replica"
    )
    with transaction.atomic():
        raters = [User.objects.create(username=f"rater-{number}") for number in range(RATERS)]
        domains = [Domain.objects.create(name=f"Domain {number}") for number in range(DOMAINS)]
        parts = [SubDomain.objects.create(domain=each, name=f"Part {n}") for each in domains for n in (1, 2)]
        large, small = (Dataset.objects.create(name=name) for name in (LARGE, SMALL))
        large.clients.add(User.objects.create(username="client", role=Role.CLIENT))
        for dataset, count in ((large, size), (small, 100)):
            _add_texts(dataset, count, parts)
        campaign = create_campaign(Campaign(name=LARGE, dataset=large), dict.fromkeys(raters, ()))
        for number, text in enumerate(large.texts.filter(imported_label=None, pk__lt=150)):
            set_gold(campaign, text, number % 6 + 1)
        _add_ratings(campaign, size)
        refresh_labels(Text.objects.filter(pk__in=Rating.objects.values("text")))
    if connection.vendor == "postgresql":
        run_sql("VACUUM ANALYZE")  # as autovacuum would have done
    connection.close()  # The next connection has the usual settings.


def _add_texts(dataset: Dataset, count: int, parts: list[SubDomain]) -> None:
    for batch in batched(_rows(dataset, count, parts), 1000):
        signed = text_signatures([row[:2] for row in batch])
        rows = [(*row, *signature) for row, signature in zip(batch, signed, strict=True)]
        run_with_rows(f"INSERT INTO annotations_text ({_COLUMNS}) {{rows}}", rows)


def _rows(dataset: Dataset, count: int, parts: list[SubDomain]) -> Iterator[tuple]:
    chance = random.Random(0)
    texts = ((code, text) for code in LANGUAGES for text in sentences(code, count // len(LANGUAGES), chance))
    for number, (language, text) in enumerate(texts, 1):
        label = chance.randint(1, 6) if number % 3 == 1 else None
        split, part = chance.choice(_SPLITS), chance.choice(parts)
        yield (
            text,
            f"row-{number}",
            dataset.pk,
            language,
            split,
            part.domain_id,
            part.pk,
            label,
            label,
            "",
            "{}",
            0,
        )


def _add_ratings(campaign: Campaign, size: int) -> None:
    """A rating, its assignment and its place all get the same id."""
    run_sql(
        "CREATE TEMPORARY TABLE given AS SELECT text_id - turn AS id, text_id, item.id AS item_id, "
        "member.id AS member_id, rater_id, 2 + text_id / 3 % 4 + (text_id / 12 + turn * turn) % 7 / 6 "
        "- (text_id / 12 + turn) % 5 / 4 AS level, "
        f"CASE WHEN text_id > {size * 4 // 5} THEN text_id - turn END AS assignment_id "
        "FROM annotations_item item CROSS JOIN (SELECT 2 AS turn UNION SELECT 1 UNION SELECT 0) turns "
        f"CROSS JOIN annotations_member member WHERE member.id = 1 + (text_id / 3 + turn * 3) % {RATERS} "
        "AND text_id % 3 = 0 AND gold IS NULL"
    )
    answered, now = "FROM given WHERE assignment_id IS NOT NULL", "CURRENT_TIMESTAMP"
    for statement in (
        "INSERT INTO annotations_assignment (id, member_id, state, dealt_at, answered_at) "
        f"SELECT id, member_id, 'done', {now}, {now} {answered}",
        "INSERT INTO annotations_place (id, assignment_id, item_id, rater_id, state, shown_id, level, "
        f"skip_reason) SELECT id, id, item_id, rater_id, 'held', text_id, level, '' {answered}",
        "INSERT INTO annotations_rating (id, text_id, rater_id, level, assignment_id) "
        "SELECT id, text_id, rater_id, level, assignment_id FROM given",
        f"UPDATE annotations_item SET free_places = 0 WHERE id IN (SELECT item_id {answered})",
        "DROP TABLE given",
    ):
        run_sql(statement)

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from annotations.models import Dataset, Text
from annotations.services.decisions import disputed_texts
from annotations.services.search import search_texts

RELEASED = ("annotations", "0002_queue_order")


def store_as_released():
    model = MigrationExecutor(connection).migrate([RELEASED]).apps.get_model
    dataset = model("annotations", "Dataset").objects.create(name="old")
    first, second, careless = (model("annotations", "User").objects.create(username=name) for name in "abc")
    dataset.exclusions.create(rater=careless, by=first, reason="Careless.")
    for content, levels in [("Жизнь прекрасна.", (1, 3, 3)), ("Une vie.", (2, 3, 6))]:
        text = dataset.texts.create(content=content, language="ru", rating_count=2)
        for rater, level in zip((first, second, careless), levels, strict=True):
            text.ratings.create(rater=rater, level=level)


def test_stored_texts_get_their_signatures_and_keep_their_disputes(transactional_db):
    try:
        store_as_released()
    finally:
        call_command("migrate", verbosity=0)

    first, _ = Text.objects.exclude(signature_0=None).order_by("pk")
    assert list(search_texts(Text.objects.all(), "ЖИЗНЬ")) == [first]
    assert list(disputed_texts(Dataset.objects.get())) == [first]

import pytest

from annotations.admin.data import base, paging
from annotations.models import Dataset, Rating, Text
from annotations.services import among
from annotations.services.datasets import languages_of


@pytest.fixture
def texts(client, admin_user):
    client.force_login(admin_user)
    dataset = Dataset.objects.create(name="many")
    return Text.objects.bulk_create(
        Text(dataset=dataset, content=f"Sentence {n}", language="en" if n % 5 else "fr", label=n % 7 or None)
        for n in range(270)
    )


def listed(client, query, model="text"):
    return client.get(f"/admin/annotations/{model}/?{query}").context["cl"]


@pytest.mark.parametrize(("query", "order"), [("", "pk"), ("&o=1", "label"), ("&o=-1", "-label")])
@pytest.mark.parametrize("walk", [0, 1000], ids=["sorted", "walked"])
def test_pages_from_either_end_give_each_text_once_and_in_order(
    client, texts, monkeypatch, query, order, walk
):
    monkeypatch.setattr(paging, "_SHORT_WALK", walk)
    pages = [listed(client, f"language=en&p={number}{query}").result_list for number in range(1, 6)]

    assert [text for page in pages for text in page] == list(
        Text.objects.filter(language="en").order_by(order, "pk")
    )


def test_a_search_of_a_large_table_counts_on_as_it_is_paged(client, texts, monkeypatch):
    monkeypatch.setattr(base, "LARGE", 100)
    monkeypatch.setattr(paging, "AHEAD", 100)

    first = client.get("/admin/annotations/text/?q=sentence").text
    assert "More than 100" in first and "100 results" not in first
    assert list(listed(client, "q=sentence&p=3").result_list) == texts[100:150]
    last = listed(client, "q=sentence&p=6")
    assert (list(last.result_list), last.result_count, last.paginator.goes_on) == (texts[250:], 270, False)
    assert client.get("/admin/annotations/text/?q=sentence&p=7").status_code == 302


@pytest.mark.parametrize("few", [among.FEW, 0])
def test_ratings_are_narrowed_by_their_texts(client, api, admin_user, texts, monkeypatch, few):
    monkeypatch.setattr(among, "FEW", few)
    ratings = Rating.objects.bulk_create(Rating(text=text, rater=admin_user, level=2) for text in texts[:12])
    english = [rating.pk for rating in ratings if rating.text.language == "en"]
    both = f"language=en&text__dataset__id__exact={texts[0].dataset_id}"

    assert [rating.pk for rating in listed(client, both, "rating").result_list] == english[::-1]
    assert [
        row["id"] for row in api.get("/api/v1/ratings/?language=en&dataset=many").json()["results"]
    ] == english


def test_the_labels_of_one_language_are_listed_and_its_dataset_knows_both(api, texts):
    Text.objects.create(dataset=Dataset.objects.create(name="other"), content="Привет.", language="ru")
    rows = api.get("/api/v1/datasets/many/labels/?language=fr").json()["results"]

    assert [row["id"] for row in rows] == [text.pk for text in texts[::5]]
    assert api.get("/api/v1/datasets/many/labels/?language=ru").json()["results"] == []
    assert languages_of(texts[0].dataset) == ["en", "fr"]

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from annotations.models import Text
from scoring.splits import LONGEST_RUN, Entrant, place_texts
from workers.services.snapshots import gather


def sentence(number):
    return f"This is the sentence that has the number {number}."


def test_each_language_and_domain_is_spread_evenly_over_val_and_any_folds():
    strata = [("en", "law"), ("en", "news"), ("ar", "news")]
    entrants = [Entrant(id, sentence(id), strata[id % 3]) for id in range(600)]

    places = place_texts(entrants)

    for stratum in strata:
        own = [places[each.id] for each in entrants if each.stratum == stratum]
        assert 29 <= sum(place.split == "val" for place in own) <= 31
        for folds in (2, 5, 7):
            trained = Counter(place.turn % folds for place in own if place.split == "train")
            assert len(trained) == folds
            assert min(trained.values()) > 0.8 * trained.total() / folds


def test_domains_of_one_text_each_still_fill_all_folds():
    places = place_texts([Entrant(id, sentence(id), ("en", str(id))) for id in range(20)])

    assert Counter(place.turn % 5 for place in places.values()) == dict.fromkeys(range(5), 4)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=25), st.integers(1, 6))
def test_a_paragraph_stays_together_however_its_sentences_arrive(paragraphs, batch):
    entrants = []
    for start in range(0, len(paragraphs), batch):
        for id, paragraph in enumerate(paragraphs[start : start + batch], start):
            entrants.append(Entrant(id, sentence(id), ("en", ""), paragraph=f"p{paragraph}"))
        new = place_texts(entrants)
        assert set(new) == {each.id for each in entrants if not each.place}
        entrants = [each._replace(place=each.place or new[each.id]) for each in entrants]

    assert len({(each.paragraph, each.place) for each in entrants}) == len(set(paragraphs))
    assert len({each.place.group for each in entrants}) == len(set(paragraphs))


def test_contexts_join_neighbours_but_not_a_whole_book():
    entrants = [
        Entrant(id, sentence(id), ("en", ""), context=" ".join(map(sentence, range(max(id - 3, 0), id))))
        for id in range(100)
    ]

    places = place_texts(entrants)

    assert [places[id].group for id in range(100)] == [id - id % LONGEST_RUN for id in range(100)]


def test_a_text_keeps_its_split_and_fold_and_a_late_duplicate_joins_it(dataset, add_labels):
    texts = add_labels(60)
    before = {each.text: (each.split, each.fold) for each in gather(dataset, 5).examples}

    add_labels(60)
    Text.objects.bulk_create(
        Text(dataset=dataset, content=each.content.upper(), language="fr", label=1) for each in texts
    )
    after = {each.text: (each.split, each.fold) for each in gather(dataset, 5).examples}

    assert {split for split, _ in before.values()} == {"train", "val"}
    assert all(after[text] == after[text.upper()] == place for text, place in before.items())
    assert set(dataset.texts.values_list("split", flat=True)) == {""}


def test_own_splits_stay_and_what_belongs_with_a_test_text_is_not_trained_on(dataset, add_labels):
    add_labels(30, split="train")
    [tested] = add_labels(1, split="test", extra={"Paragraph": "One paragraph."})
    add_labels(1, extra={"Paragraph": "One  paragraph."})
    Text.objects.create(
        dataset=dataset, content=tested.content.upper(), language="en", label=2, split="train"
    )

    labelled = gather(dataset, 5)

    assert [each.split for each in labelled.examples] == ["train"] * 30 + ["test"] * 2
    assert labelled.fitted(holds_val=False).sum() == 30

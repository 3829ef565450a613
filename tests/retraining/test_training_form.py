import pytest
from lxml import html

ADDRESS = "/admin/workers/trainedmodel/add/"


def is_unfolded(answer):
    [settings] = html.fromstring(answer.content).xpath("//details[.//input[@name='folds']]")
    return "open" in settings.attrib


@pytest.mark.parametrize(
    ("query", "unfolded"),
    [("dataset=pilot", False), ("kind=finetune", True), ("embedding-svm-layers=2", True)],
)
def test_the_settings_are_folded_unless_one_is_chosen(admin_client, dataset, query, unfolded):
    assert is_unfolded(admin_client.get(f"{ADDRESS}?{query}")) == unfolded


def test_a_bad_setting_is_not_hidden(admin_client, dataset):
    sent = {"name": "ours", "dataset": "pilot", "kind": "embedding-svm", "folds": "many"}

    assert is_unfolded(admin_client.post(ADDRESS, sent))

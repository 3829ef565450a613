import pytest
from django.db.models import F
from lxml import html

from annotations.models import Dataset
from workers.models import Job
from workers.runners.execute import execute


@pytest.fixture
def report_of(dataset, client, admin_user):
    """Send a form, run its job, and follow the job's page to the report."""
    client.force_login(admin_user)

    def run(form, **fields):
        sent = client.post(f"/admin/evaluations/{form}/", {"dataset": "made-up", **fields})
        execute(Job.objects.latest("pk").pk)
        return html.fromstring(client.get(sent["Location"], follow=True).text)

    return run


def test_an_admin_goes_from_the_form_to_plots(dataset, page_for, admin_user):
    page = page_for(admin_user)
    page.click("#sections >> text=Evaluations")
    page.click("text=Evaluate a model")
    for name, value in {"model": "fkgl", "dataset": "made-up", "against": "length"}.items():
        page.select_option(f"[name={name}]", value)
    with page.expect_navigation():
        page.get_by_role("button", name="Evaluate").click()
    execute(Job.objects.get().pk)
    page.wait_for_selector(".report-summary")

    assert "fkgl@formula is worse than length@formula" in page.inner_text(".report-summary")
    assert "no score: 18 texts" in page.inner_text(".report-warnings")
    assert page.locator(".cloud circle").count() == 2 * 18


def test_a_domain_stays_text_and_nothing_is_styled_inline(report_of):
    page = report_of("new", model="length", split="all")

    assert page.xpath("//bdi/text()").count("<b>Poems</b>") == 2
    assert not page.xpath("//main//b | //main//*[@style]")


def test_the_list_gives_each_finding_and_the_report_downloads(report_of, client):
    report_of("new", model="fkgl", split="test")

    listed = html.fromstring(client.get("/admin/evaluations/").text)
    [link] = listed.xpath("//tbody//a/@href")

    assert "On 18 texts: r 0." in listed.text_content() and "no score: 18 texts" in listed.text_content()
    assert client.get(link, {"format": "json"}).json()["overall"]["n"] == 18


@pytest.mark.parametrize(
    ("fields", "rows"),
    [
        ({"study": "curve"}, ["50 texts", "108 texts"]),
        ({"study": "domains", "hold_out": 'News\r\n\r\n"Law, old", News'}, ["News", "Law, old, News"]),
        ({"study": "languages", "sources": "fr"}, ["fr → en", "fr → fr"]),
    ],
)
def test_a_study_is_plotted_beside_its_baseline(report_of, tiny_encoder, fields, rows):
    page = report_of("study", kind="embedding-svm", encoder=tiny_encoder, folds=2, **fields)

    assert page.xpath("//th[@scope='rowgroup']/bdi/text()") == rows
    assert [len(plot.xpath(".//circle")) for plot in page.xpath("//figure")] == [4, 4]


def test_a_refusal_is_shown_on_the_form(dataset, client, admin_user):
    client.force_login(admin_user)
    dataset.texts.update(split="")

    answer = client.post(
        "/admin/evaluations/new/", {"model": "length", "dataset": "made-up", "split": "test"}
    )

    assert "no labelled texts in its test split" in answer.text
    assert not Job.objects.exists()


def test_a_model_of_ease_gets_a_scatter_plot_and_no_levels(report_of, dataset, cli, tiny_encoder):
    Dataset.objects.update(scale="ease")
    dataset.texts.update(label=-F("label"))
    cli("train", "embedding-svm", "--dataset", "made-up", "--name", "ours", "--encoder", tiny_encoder)

    page = report_of("new", model="ours@1", split="all")

    assert page.xpath("(//thead)[1]//th/text()")[3:] == ["r", "Spearman", "RMSE", "in interval"]
    assert len(page.xpath("//*[contains(@class, 'cloud')]/circle")) == 144
    assert "ours@1 was trained on" in page.text_content()

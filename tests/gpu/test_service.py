import numpy as np
import pytest

from tests.installation import installation, until
from tests.tiny import made_up_examples

pytestmark = pytest.mark.gpu

TEXTS = [each.text for each in made_up_examples(200, seed=1)]


@pytest.mark.parametrize("scaled", [False, True], ids=["embedded", "scaled"])
def test_workers_find_the_gpu_and_train_and_score_on_it(scaled, tiny_encoder, tmp_path):
    table = tmp_path / "pilot.csv"
    rows = (f"{each.text},{each.language},{each.label}\n" for each in made_up_examples(120))
    table.write_text("text,language,label\n" + "".join(rows), encoding="utf-8")
    with installation(scaled=scaled, READSCALE_DEVICE="auto") as site:
        site.run("import", table, "--dataset", "pilot")
        site.start()
        recipe = {"dataset": "pilot", "encoder": str(tiny_encoder), "device": "cuda"}
        for name, more in (
            ("tuned", {"kind": "roberta-svm"}),
            ("frozen", {"kind": "embedding-svm", "base": "none"}),
        ):
            trained = site.admin.ended(site.admin.call(f"models/{name}/train/", recipe | more)["id"])
            assert (trained["state"], trained["ran_on"]) == ("succeeded", ["cuda"]), trained

        jobs = [site.admin.submit(TEXTS, model=name, device="cuda") for name in ("tuned", "frozen")]
        tuned, frozen = ([each["score"] for each in site.admin.results(job)] for job in jobs)
        on_cpu = until(lambda: site.admin.call("score/", {"texts": TEXTS, "model": "frozen"}).get("results"))

        assert np.corrcoef(tuned, frozen)[0, 1] > 0.5
        assert np.abs(np.subtract(frozen, [each["score"] for each in on_cpu])).mean() < 0.05
        assert "Traceback" not in site.logs

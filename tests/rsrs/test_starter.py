import pytest

import readscale
from tests.rsrs.reference import losses_of, rsrs

pytestmark = pytest.mark.starter

EASY_AND_HARD = {
    "en": ("We go home.", "Notwithstanding its provenance, the manuscript elicits perennial consternation."),
    "fr": ("Il fait beau.", "Nonobstant sa provenance, le manuscrit suscite une consternation pérenne."),
    "ru": ("Я иду домой.", "Невзирая на происхождение, рукопись неизменно повергает палеографов в смятение."),
    "ar": ("هذا بيت كبير.", "تستعصي المخطوطة على التأويل رغم استفاضة المحققين في تمحيص حواشيها."),
    "hi": ("यह मेरा घर है।", "पांडुलिपि की प्रामाणिकता पुरालेखविदों के मध्य चिरकालिक विवाद का विषय है।"),
}


@pytest.mark.parametrize("language", EASY_AND_HARD)
def test_the_built_in_is_the_plain_formula_and_ranks_a_hard_sentence_higher(language):
    easy, hard = readscale.score(EASY_AND_HARD[language], "rsrs", language, transliterated=True)

    assert hard["score"] == pytest.approx(rsrs(losses_of(hard)), abs=1e-3)
    assert len(hard["words"]) == len(EASY_AND_HARD[language][1].split())
    assert hard["score"] > easy["score"]

from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from workers.plots import Axis, Mark, intervals, lines, scores_against_labels


def found(plot, path):
    return html.fromstring(plot).xpath(path)


@given(st.lists(st.floats(-1e6, 1e6), max_size=5), st.booleans())
def test_an_axis_holds_its_values_between_a_few_ticks(values, whole):
    axis = Axis(values, whole=whole)

    assert all(0 <= float(axis(value)) <= 100 for value in values)
    assert 2 <= len(axis.ticks) <= 7


def test_labels_run_across_and_scores_up():
    counts = [[0] * 6 for _ in range(6)]
    counts[0][5] = 7

    [cell] = found(scores_against_labels({"confusion": counts}), "//svg/svg")
    dots = found(scores_against_labels({"points": [[0, 5], [4, 4]]}), "//circle")

    assert (cell.get("x"), cell.get("y"), cell.text_content().strip()) == ("0.00%", "0.00%", "7")
    assert [(dot.get("cx"), dot.get("cy")) for dot in dots] == [("0.00%", "0.00%"), ("80.00%", "20.00%")]


def test_a_line_skips_an_undefined_mark_and_its_band_follows_the_intervals():
    marks = {10: Mark(2, [0, 3]), 100: Mark(None), 1000: Mark(5)}

    plot = lines({"r": marks}, x_title="Texts", y_title="r", log=True)

    assert found(plot, "//text/text()") == [*"012345", "10", "100", "1,000"]
    assert found(plot, "//polyline/@points") == ["0.00,60.00 100.00,0.00 "]
    assert found(plot, "//polygon/@points") == ["0.00,100.00 100.00,0.00 100.00,0.00 0.00,40.00 "]


def test_a_difference_is_drawn_with_zero_in_view():
    plot = intervals([("en", [Mark(-4, [-5, -3])]), ("fr", [Mark(None)])], title="RMSE", zero=True)

    assert found(plot, "//g/line/@x1 | //g/line/@x2 | //circle/@cx") == ["0.00%", "40.00%", "20.00%"]
    assert found(plot, "//text/text()") == ["−5", "−4", "−3", "−2", "−1", "0"]
    assert found(plot, "//line[@class='guide']/@x1") == ["100.00%"] * 2

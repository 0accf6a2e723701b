"""Marks in text, and the layout of charts."""

from hypothesis import given
from hypothesis import strategies as st

from classifier.scoring.scorer import Evidence
from newssift.web import charts
from newssift.web.highlight import Piece, changes, highlight


def marks(line, weights, log_odds=0):
    return [tuple(piece) for piece in highlight("", [line], Evidence(log_odds, {}, weights))[1] if piece.mark]


def test_whole_words_are_marked_outside_quotations_and_the_longest_phrase_wins():
    weights = {"deep": -1, "deep state": 2, "said": -1, "!": 1}
    assert marks("The deep state left it unsaid, she said! “As I said at the very start”", weights, 0.1) == [
        ("deep state", "fake"),
        ("said", "reputable"),
        ("!", "fake"),
    ]


def test_a_word_may_count_one_way_in_the_title_and_the_other_in_the_text():
    title, text = highlight("virus", ["virus"], Evidence(0, {"virus": 1}, {"virus": -1}))
    assert (title[1].mark, text[1].mark) == ("fake", "reputable")


def test_most_marks_are_on_the_side_of_the_score():
    weights = {"hoax": 3, "said": -0.1, "council": -0.5}
    assert marks("hoax " * 11 + "said " * 88 + "council", weights, 2.3) == [
        *[("hoax", "fake")] * 11,
        ("council", "reputable"),
    ]


def test_words_are_marked_in_scripts_without_spaces():
    assert marks("这是真相啊", {"真相": 1}, 1) == [("真相", "fake")]


@given(st.text("ab .(\\İß“"), st.dictionaries(st.text("ab .(\\İß", max_size=3), st.integers()))
def test_marking_never_changes_the_text(line, weights):
    assert "".join(piece.text for piece in highlight("", [line], Evidence(1, {}, weights))[1]) == line


def test_a_revision_shows_only_the_paragraphs_that_changed():
    assert changes("Title\nIt cost 5 million.\nEnd", "Title\nIt cost 9 million.\nEnd") == [
        [Piece("It cost"), Piece("5", "removed"), Piece("9", "added"), Piece("million.")]
    ]


def test_a_plot_puts_its_extremes_in_the_corners():
    plot = charts.roc({"roc": [{"false_alarms": 1, "recall": 1}, {"false_alarms": 0, "recall": 0}]})
    assert [(plot.across(x), plot.down(y)) for x, y in plot.lines["Model"]] == [
        (charts.LEFT, charts.BOTTOM),
        (charts.RIGHT, charts.TOP),
    ]


@given(st.dictionaries(st.integers(1, 5000), st.floats(0, 1), min_size=1))
def test_any_history_stays_inside_its_chart(figures):
    plot = charts.history({id_: {"balanced_accuracy": value, "auc": value} for id_, value in figures.items()})
    assert len(plot.x.ticks) <= 8 and len(plot.y.ticks) <= 8
    for x, y in plot.lines["AUC"]:
        assert charts.LEFT <= plot.across(x) <= charts.RIGHT and charts.TOP <= plot.down(y) <= charts.BOTTOM


def test_a_cloud_has_every_word_and_weightier_ones_larger():
    rows = charts.cloud([{"word": f"word{n}", "weight": n - 30} for n in range(30)])
    sizes = dict(word for row in rows for word in row.words)
    in_order = [sizes[f"word{n}"] for n in range(30)]
    assert in_order == sorted(set(in_order), reverse=True)


def test_where_names_collide_on_the_map_the_weightier_word_keeps_its_own():
    places = [("light", 1, 0), ("heavy", -2, 0), ("far", 1, 5)]
    dots = charts.word_map(
        [{"word": word, "weight": weight, "x": at, "y": at} for word, weight, at in places]
    )
    assert {dot.word for dot in dots if dot.named} == {"heavy", "far"}

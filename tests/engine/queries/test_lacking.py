from hypothesis import given
from hypothesis import strategies as st

import dagscope as ds
from dagscope.queries.effect_findings import Answer
from strategies import admgs

NO_NUMBER = {Answer.LACKING, Answer.IMPOSSIBLE, Answer.UNKNOWN}


def report(statements, lacking):
    return ds.analyse_effect(ds.parse_graph(f"dag {{ {statements} }}"), "X", "Y", lacking=lacking)


@given(admgs(7, hidden=True, selection=True), st.data())
def test_the_data_serve_just_what_the_graph_would_with_their_gaps_hidden(graph, data):
    x, y = data.draw(st.permutations("AB"))
    others = [name for name in graph.observed if name not in (x, y)]
    lacking = {name for name in others if data.draw(st.booleans())}
    options = ds.EffectOptions(direct=data.draw(st.booleans()))
    found = ds.analyse_effect(graph, x, y, options, lacking=lacking)
    hidden = ds.analyse_effect(graph.replace(latent=graph.latent | lacking), x, y, options)
    assert (found.verdict.answer in NO_NUMBER) == (hidden.verdict.answer in NO_NUMBER)
    usable = {card.title for card in found.cards if card.gives_effect}
    assert usable == {card.title for card in hidden.cards if card.gives_effect}
    for card in found.cards:
        if card.gives_effect:
            marked = [each.label.startswith("no data") for each in card.findings]
            assert marked == sorted(marked)
            assert marked == [bool(each.variables & lacking) for each in card.findings]
            assert not (card.formula and card.formula.right.variables & lacking)


def test_another_strategy_takes_over():
    found = report("X -> M -> Y  X <- C -> Y", "C")
    assert found.sentence == (
        "No adjustment set is in the data, but the front door through M gives the effect. "
        "Adjusting for C would work, but the data lack C."
    )
    assert (found.cards[0].badge, found.cards[0].lacking) == ("not in the data", ("C",))


def test_a_set_in_use_gives_way_to_one_that_the_data_have():
    verdict = report("A [adjusted] X -> Y  X <- A <- B -> Y", "A").verdict
    assert verdict.sentence == "The data lack A, which you adjust for."
    assert verdict.fix.sentence == "Adjust for B in place of A."


def test_a_missing_instrument_or_outcome_is_named():
    assert "the data lack Z" in report("Z -> X -> Y  X <-> Y", "Z").sentence
    assert report("X -> Y", "Y").cards[0].findings[0].sentence.startswith("The data lack Y")

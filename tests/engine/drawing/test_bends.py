"""How far an edge keeps from a node that it has to go round."""

from dagscope.drawing.geometry import Outline, clear_bend


def disc(x, y):
    return Outline(x, y, 20, 20, 20)


def test_a_bent_edge_leaves_room_for_arrowheads_if_there_is_any():
    a, b = disc(0, 0), disc(300, 0)
    assert clear_bend(a, b, [disc(150, -40)]) == 0
    assert clear_bend(a, b, [disc(150, -5)]) + 5 - 20 > 18
    assert 15 < clear_bend(a, b, [disc(150, -15), disc(150, 50)]) + 1 < 22

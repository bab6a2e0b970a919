"""The quick `NamedTuple` behaves as the standard one does."""

import copy
import typing

import pytest

from waypost.util import tuples


@pytest.fixture(params=[typing, tuples])
def point(request):
    class Point(request.param.NamedTuple):
        x: int
        y: int = 0

        @property
        def far(self):
            return self.x + self.y

    return Point


def test_it_is_a_tuple_with_names(point):
    one = point(1, y=2)
    assert one == point(1, 2) == point(y=2, x=1) == point._make([1, 2]) == copy.deepcopy(one) == (1, 2)
    assert (one.x, one.far, point(3).y, one._replace(x=5), one._fields) == (1, 3, 0, (5, 2), ("x", "y"))
    assert (one._asdict(), repr(one), hash(one)) == ({"x": 1, "y": 2}, "Point(x=1, y=2)", hash((1, 2)))
    with pytest.raises(AttributeError):
        one.x = 2


@pytest.mark.parametrize(("values", "named"), [((), {}), ((1, 2, 3), {}), ((1,), {"x": 1}), ((1,), {"z": 1})])
def test_it_takes_each_field_once(point, values, named):
    with pytest.raises(TypeError):
        point(*values, **named)

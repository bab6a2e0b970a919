"""Whatever the layout, taking out what was put in gives the same text."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from waypost.hosts.setup import blocks, json_text

awkward = st.text('a"\\/*,:{}[] é', max_size=5)
values = st.recursive(
    st.none() | st.integers() | awkward,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(awkward, inner, max_size=3),
    max_leaves=5,
)
documents = st.dictionaries(awkward, values, min_size=1, max_size=3)
indents = st.sampled_from([None, 0, 2, "\t"])
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@quick
@given(documents, indents, st.sampled_from(["", " /* , */", ' // "}\n']))
def test_json(document, indent, comment):
    text = json.dumps(document, indent=indent)[:-1] + comment + "}"
    added = json_text.put(text, ["hooks", "Stop"], {"x": 1}, append=True)
    assert json_text.load(added) == document | {"hooks": {"Stop": [{"x": 1}]}}
    assert json_text.drop(added, ["hooks", "Stop", 0]) == text
    for key in document:
        assert json_text.load(json_text.drop(text, [key])) == {k: v for k, v in document.items() if k != key}


@quick
@given(st.text("a \n", max_size=8), st.sampled_from(["\n", "\r\n", "\r"]))
def test_markdown(text, newline):
    text = text.replace("\n", newline)
    added = blocks.put(blocks.put(text, "rules", "old"), "rules", "one\ntwo")
    assert blocks.body(added, "rules") == "one\ntwo"
    assert blocks.drop(added, "rules") == text


@pytest.mark.parametrize(
    "text", ["", '{"k": []}', '{"k": ["own"]}', '{\r\n\t"k": [\r\n\t\t"own" // mine\r\n\t]\r\n}']
)
def test_several_items_come_and_go_as_they_would_one_by_one(text):
    items, slowly = ["a", 'é"', "c", "d", "e"], text
    for item in items:
        slowly = json_text.put(slowly, ["k"], item, append=True)
    assert json_text.extend(text, ["k"], items) == slowly
    for whole in (slowly, slowly.replace('"c",', '"c", /* why */')):
        for places in ([0, 1, 2, 3, 4], [1, 2, 4], [0, 2, 3, 4]):
            expected = whole
            for place in reversed(places):
                expected = json_text.drop(expected, ["k", place])
            assert json_text.drop_items(whole, ["k"], places) == expected

"""The forms of a word count as one word."""

import pytest

from waypost.util.keywords import keywords, terms

FORMS = """
    deploy deploys deployed deploying
    key keys keyed
    query queries queried querying
    try tries tried trying
    cache caches cached caching
    code codes coded coding
    release releases released releasing
    class classes
    status statuses
    box boxes boxed
    run runs running
    commit commits committed committing
    install installs installed
    setting settings
    string strings
    speed speeds speeding
    exceed exceeds exceeded
    embed embeds embedded
    pad pads padded
    end ends ended
"""


@pytest.mark.parametrize("forms", [line.strip() for line in FORMS.strip().splitlines()])
def test_the_forms_of_a_word_have_one_stem(forms):
    assert len(keywords(forms)) == 1
    assert terms(forms) == {forms.split()[0]: len(forms.split())}


def test_short_words_that_start_alike_stay_apart():
    words = "rat rate car care str string hop hope pin ping see seed les less"
    assert keywords(words) == words.split()

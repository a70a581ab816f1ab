import pickle

from swlib._core.messages import (
    Message,
    Option,
    describe_change,
    get_error_message,
    render_message,
)


def format_flag(option):
    return f"--{option.name} {option.value}"


def test_options_survive_nesting_exceptions_and_pickling():
    inner = Message(t"found {1234:,} of {'x'!r}; pass {Option('layout', 'edges')}")
    error = pickle.loads(pickle.dumps(ValueError(Message(t"a.csv: {inner}"))))
    assert str(error) == """a.csv: found 1,234 of 'x'; pass `layout="edges"`"""
    rendered = render_message(get_error_message(error), format_flag)
    assert rendered == "a.csv: found 1,234 of 'x'; pass --layout edges"


def test_user_text_that_resembles_an_option_stays_text():
    label = "`header=True`"
    assert render_message(Message(t"node {label}"), format_flag) == "node `header=True`"


def test_the_methods_sentence_omits_the_advice():
    note = describe_change("ignored the weights", t"; pass {Option('exact', True)}")
    assert note == "Ignored the weights; pass `exact=True`."
    assert render_message(note, format_flag).methods == "We ignored the weights."

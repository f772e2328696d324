import pytest

from dhyan_model.training.english import Tidier


@pytest.mark.parametrize(
    ("careless", "tidy"),
    [
        ("i don ' t go on monday .", "I don't go on Monday."),
        ("wake me at 7 : 15 a . m . please", "Wake me at 7:15 am please"),
        ("whats the weather in delhi", "What's the weather in Delhi?"),
        ("CALL BILL NOW", "Call bill now"),
        ("ask Bill, he hasn't paid", "Ask Bill, he hasn't paid"),
        ("what a day", "What a day"),
    ],
)
def test_careless_english_is_mended(careless, tidy):
    tidier = Tidier(["So I paid the bill on Monday in Delhi, and T said so."])
    assert tidier(careless) == tidy

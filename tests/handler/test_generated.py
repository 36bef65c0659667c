import pytest
from hypothesis import given, settings

from tests.handler import generated


@pytest.mark.parametrize("kind", ["REQUESTS", "HTTP_EVENTS", "QUEUE_EVENTS"])
def test_every_event_gets_the_answer_that_it_should(stack, logs, kind):
    @settings(max_examples=120)
    @given(getattr(generated, kind))
    def answers(event):
        generated.assert_is_the_answer(event, stack.call(event))

    answers()
    assert [line for line in logs() if line["level"] == "ERROR"] == []

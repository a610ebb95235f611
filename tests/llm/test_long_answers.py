"""A chapter's answer gets through what services do to long calls."""

import pytest
from standins.replies import Reply, failure
from standins.sketch import CHAPTER, CHAT, Sketch, sketch

from avatar.schemas.errors import ModelError

OVERLOAD = Reply('{"name": ', error={"type": "overloaded_error", "message": "Busy"})


@pytest.mark.parametrize(
    "fault", [OVERLOAD, Reply("{", cut=True), Reply(error={"code": 429, "message": "Slow down"})]
)
def test_a_failure_in_mid_stream_is_asked_again(service, fault):
    model = service.model()
    service.queue(fault, fault, sketch())
    assert model.generate_json(CHAPTER, Sketch, max_tokens=12_000).model_dump() == sketch()
    assert model.usage.calls == 3
    assert service.bodies[2]["messages"] == service.bodies[0]["messages"]


def test_a_lasting_overload_is_reported(service):
    service.queue(*[OVERLOAD] * 9)
    with pytest.raises(ModelError, match="Busy"):
        service.model().generate_json(CHAT, Sketch, max_tokens=99)
    assert len(service.requests) == 4


def test_a_spending_cap_in_mid_stream_is_not_asked_again(service):
    service.queue(Reply(error={"message": "You have reached your usage limits"}))
    with pytest.raises(ModelError, match="cap"):
        service.model().generate_json(CHAT, Sketch, max_tokens=99)


def test_a_reply_is_asked_again_only_while_none_of_it_was_shown(service):
    model = service.model()
    service.queue(Reply(error=OVERLOAD.error), "Here.", Reply("So", error=OVERLOAD.error))
    assert list(model.stream(CHAT, max_tokens=50)) == ["Here."]
    with pytest.raises(ModelError, match="Busy"):
        list(model.stream(CHAT, max_tokens=50))


def test_a_model_is_asked_for_no_more_than_it_can_write(service):
    def limited(request):
        if request.body["max_tokens"] > 8192:
            return failure(400, "max_tokens is above 8192")
        return answer(request)

    answer, service.answer = service.answer, limited
    service.queue(sketch())
    assert service.model().generate_json(CHAPTER, Sketch, max_tokens=12_000).model_dump() == sketch()
    assert service.bodies[-1]["max_tokens"] == 8000

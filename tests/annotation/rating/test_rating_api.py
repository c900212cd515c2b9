import pytest

from annotation.models.ratings import Rating
from tests.rating import expire

CLAIM = "/api/v1/projects/default/queues/q/claim/"


def post(api, token, what, body):
    return api.post(f"/api/v1/assignments/{token}/{what}/", body)


@pytest.fixture
def held(queue, ana, api_for):
    api = api_for(ana)
    return api, api.post(CLAIM).json()["assignment"]


def test_a_claim_gives_the_item(queue, ana, api_for):
    item = api_for(ana).post(CLAIM).json()
    assert (item["seat"], item["disputed"]) == ("review", [])
    assert item["messages"][0]["content"] == "Question 0?"
    assert [output["text"] for output in item["outputs"]] == ["Reply 0 of writer 0"]
    assert [criterion["name"] for criterion in item["criteria"]] == ["accuracy", "tone"]


def test_zero_is_a_score_and_the_same_submission_again_is_200(held):
    body = {"scores": {"accuracy": 0, "tone": None}}
    assert [post(*held, "rating", body).status_code for _ in range(2)] == [201, 200]
    assert Rating.objects.get().scores == {"accuracy": 0, "tone": None}


@pytest.mark.parametrize(
    "body",
    [
        {"scores": {"accuracy": 3}},
        *({"scores": {"accuracy": score, "tone": 3}} for score in (99, -1, 2.5, True, "3", [3], {})),
        {"scores": {"accuracy": 3, "tone": 3, "style": 3}},
        {"scores": {"accuracy": 3, "tone": 3}, "comment": "\0"},
        {"scores": [3, 3]},
        {"choice": "left"},
        [],
    ],
)
def test_an_invalid_rating_is_refused(held, body):
    assert post(*held, "rating", body).status_code == 400
    assert not Rating.objects.exists()


def test_anothers_assignment_is_not_found(held, ben, api_for):
    assert post(api_for(ben), held[1], "rating", {"scores": {"accuracy": 1, "tone": 1}}).status_code == 404
    assert post(api_for(ben), held[1], "skip", {"reason": "Mine now."}).status_code == 404


def test_someone_removed_from_the_project_cannot_go_on(held, ana):
    ana.memberships.all().delete()
    assert post(*held, "rating", {"scores": {"accuracy": 1, "tone": 1}}).status_code == 404


def test_a_lost_seat_is_409_and_the_rating_is_kept(held, queue, ben, api_for):
    expire(queue)
    api_for(ben).post(CLAIM)
    assert post(*held, "rating", {"scores": {"accuracy": 1, "tone": 1}}).status_code == 409
    assert Rating.objects.get().status == "late"


def test_a_skip_needs_a_reason(held):
    assert post(*held, "skip", {}).status_code == 400
    assert post(*held, "skip", {"reason": "Not my field."}).status_code == 204
    reply = held[0].post(CLAIM).json()
    assert (reply["assignment"], reply["reason"]) == (None, "none_eligible")

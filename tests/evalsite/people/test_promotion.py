from evalsite.people.accounts import set_administrator


def test_a_token_from_before_a_promotion_gains_no_rights(ana, api_for):
    api = api_for(ana)
    set_administrator(ana, True)
    assert api.get("/api/v1/account/").status_code == 401

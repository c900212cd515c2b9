"""API tokens. Only a token's hash is stored, so it can be shown just once."""

import hashlib
import secrets

from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from evalsite.models.accounts import ApiToken, User


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def issue_token(user: User, label: str = "") -> str:
    token = f"evs_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, label=label, digest=_digest(token))
    return token


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        holders = User.objects.filter(is_active=True, tokens__digest=_digest(key), tokens__revoked_at=None)
        for user in holders:
            return user, None
        raise AuthenticationFailed("This token is unknown or was revoked.")

from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A person. `is_superuser` marks the site's administrator."""

    # Who the OpenID Connect provider said this is, when they first came through it.
    oidc_subject = models.CharField(max_length=255, blank=True, default="")

    @property
    def is_invited(self) -> bool:
        """Has an account, and has not yet come in."""
        return self.last_login is None


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    label = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True)


class Link(models.Model):
    """An address that lets its holder in. As with a token, only the hash of its secret is stored."""

    class Purpose(models.TextChoices):
        # Creates the administrator, so it has no user.
        SETUP = "setup"
        # An invitation, or a password reset.
        PASSWORD = "password"
        SIGN_IN = "sign_in"

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="links")
    purpose = models.CharField(max_length=16, choices=Purpose)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    reusable = models.BooleanField(default=False)

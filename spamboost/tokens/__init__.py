"""Fields to tokens."""

from spamboost.message.fields import Kind, Message
from spamboost.tokens.mail import mail_tokens
from spamboost.tokens.sms import sms_tokens
from spamboost.tokens.words import Group, Tokens

__all__ = ["VERSION", "Group", "Tokens", "tokenize"]

# Raise this whenever a message's tokens change: models then refit from the messages they hold.
VERSION = 1


def tokenize(message: Message, kind: Kind, stem: str = "", scaled: bool = True) -> Tokens:
    """The message as a model of `kind` sees it. Unless `scaled`, each token's x is 1."""
    tokens = (sms_tokens if kind == "sms" else mail_tokens)(message, stem)
    if scaled:
        return tokens
    return Tokens([(group, 1.0) for group, _ in tokens.content], [(g, 1.0) for g, _ in tokens.headers])

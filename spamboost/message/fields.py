"""What is kept of a message: all that the tokenizer reads, and all that a model stores."""

from typing import Literal, NamedTuple

Kind = Literal["sms", "mail"]
Label = Literal["ham", "spam"]
KINDS: tuple[Kind, ...] = ("mail", "sms")


class Message(NamedTuple):
    kind: Kind
    text: str
    subject: str = ""
    headers: str = ""
    """One `name:value` a line, with tabs between the values of a repeated field."""
    hidden: str = ""
    """Text that a reader would not see."""
    links: str = ""
    """Targets of HTML links and images, one a line."""
    traits: str = ""
    """Ready-made tokens on the message's build (`html:table`, `file:pdf`), space-separated."""

"""Finds or downloads the SMS Spam Collection (Almeida and Gómez Hidalgo, CC BY 4.0)."""

import io
import os
import sys
from hashlib import sha256

from spamboost.errors import SpamboostError

NAME = "SMSSpamCollection"
URL = "https://archive.ics.uci.edu/static/public/228/sms+spam+collection.zip"
SHA256 = "1587ea43e58e82b14ff1f5425c88e17f8496bfcdb67a583dbff9eefaf9963ce3"
_MOST_BYTES = 1_000_000
_TIMEOUT = 15


def find() -> str:
    """The corpus's path: in ./data, else in the user's cache, to which it is downloaded."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    local, cached = os.path.join("data", NAME), os.path.join(cache, "spamboost", NAME)
    if os.path.exists(local):
        return local
    if not os.path.exists(cached):
        download(cached, URL, SHA256)
    return cached


def download(path: str, url: str, checksum: str) -> None:
    import zipfile
    from http.client import HTTPException
    from urllib.request import urlopen

    remedy = f"get {url} and unzip {NAME} into ./data or {os.path.dirname(path)}"
    try:
        with urlopen(url, timeout=_TIMEOUT) as response:
            archive = response.read(_MOST_BYTES)
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise SpamboostError(f"cannot download the SMS Spam Collection ({cause}): {remedy}") from None
    if sha256(archive).hexdigest() != checksum:
        raise SpamboostError(f"the downloaded SMS Spam Collection has the wrong checksum: {remedy}")
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    partial = f"{path}.{os.getpid()}"
    with open(partial, "wb") as file:
        file.write(zipfile.ZipFile(io.BytesIO(archive)).read(NAME))
    os.replace(partial, path)


if __name__ == "__main__":  # for `make data`
    try:
        download(sys.argv[1], URL, SHA256)
    except SpamboostError as failure:
        sys.exit(str(failure))

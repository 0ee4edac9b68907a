"""From bytes to tokens: the ways in which other filters have misread mail."""

import base64
import quopri

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spamboost
from spamboost.message.mime import parse
from spamboost.message.raw import canonical
from tests.support import HAM, SPAM, mail, tokens

HTML = "Content-Type: text/html"


def words(message):
    return {token for token in tokens(message) if ":" not in token}


def multipart(*parts):
    body = b"".join(b"--cut\n" + part + b"\n" for part in parts) + b"--cut--"
    return mail(body, "Content-Type: multipart/mixed; boundary=cut")


def test_tokens_show_their_origin():
    page = b'Content-Type: text/html\n\n<p>Buy <a href="http://shop.example/x">now</a>'
    file = b'Content-Type: application/pdf; name="Invoice.pdf"\n\n%PDF'
    expected = {
        "buy",
        "now",
        "subject:note",
        "from:ann",
        "url:shop",
        "html:a",
        "type:application/pdf",
        "file:invoice",
    }
    assert expected <= tokens(multipart(page, file))


def test_an_sms_gives_words_shapes_and_no_digit_but_zero():
    found = tokens("Claim £1.50 NOW 87121", "sms")
    assert {"claim", "clai*", "shape:Aa", "shape:£0.00", "shape:A", "now 00000", "digits:8+"} <= found
    assert not any("87121" in token for token in found)


def test_stemming():
    assert {"win", "prize"} <= tokens("winning prizes", "sms", "english") & tokens(
        mail("wins prized"), stem="english"
    )


@pytest.mark.parametrize(
    "header",
    [
        "X-Spam-Status: No,\n\tscore=-9",
        "x-spam-flag: YES",
        "X-Bogosity: Ham",
        "X-Rspamd-Score: 9",
        "Status: RO",
        "X-Keywords: Junk",
        "X-Mozilla-Status: 0001",
        "X-Gmail-Labels: Spam",
        "X-Forefront-Antispam-Report: SFV:SPM",
        "X-MailScanner: Found to be clean",
        "Date: Mon, 1 Jan 2001 00:00:00 +0000",
    ],
)
def test_verdicts_marks_and_dates_never_count(header):
    assert tokens(header.encode() + b"\n" + SPAM) == tokens(SPAM)


@pytest.mark.parametrize(
    "copy",
    [
        lambda raw: raw.replace(b"\n", b"\r\n"),
        lambda raw: b"From a@example.com Thu Jan  1 00:00:00 2026\n" + raw.replace(b"\nFrom ", b"\n>From "),
        lambda raw: b"X-Spam-Flag: YES\nX-UID: 7\nContent-Length: 5\n" + raw + b"\n\n",
        lambda raw: raw.replace(b"\n", b"\r"),
        lambda raw: raw.decode().encode("utf-16"),
        lambda raw: raw.decode().encode("utf-8-sig"),
    ],
)
@pytest.mark.parametrize("raw", [HAM + b"\nFrom here on\n", b"Status: home by six\n"])
def test_copies_of_a_message_are_the_same_message(copy, raw):
    assert canonical(copy(raw)) == canonical(raw)


@pytest.mark.parametrize(
    "label", ["x-bogus", "unknown-8bit", "utf-16", "iso-2022-kr", "gb2312", "utf-7", '""']
)
def test_ascii_words_survive_a_wrong_charset_and_8_bit_headers(label):
    message = b"X-Note: caf\xe9 \xff\n" + mail(
        b"cheap \xe9\xff pills", f"Content-Type: text/plain; charset={label}"
    )
    assert {"cheap", "pills"} <= words(message)


@pytest.mark.parametrize(
    ("text", "label", "codec"),
    [
        ("本日限りの特別価格", "ISO-2022-JP", "iso2022_jp"),
        ("本日限りの特別価格", "Shift_JIS", "shift_jis"),
        ("代开发票优惠", "x-gbk", "gbk"),
        ("ราคาพิเศษ", "windows-874", "cp874"),
        ("Привет, мир", "koi8-r", "koi8_r"),
        ("café £5", "us-ascii", "cp1252"),
    ],
)
def test_one_text_in_any_charset_has_the_same_words(text, label, codec):
    found = words(mail(text.encode(codec), f"Content-Type: text/plain; charset={label}"))
    assert found == words(mail(text)) > words(mail(""))


@pytest.mark.parametrize(("kind", "codec"), [("mail", "utf-8"), ("sms", "utf-8"), ("mail", "gbk")])
def test_chinese_with_one_character_changed_shares_most_tokens(kind, codec):
    text = "本公司长期代开各类发票价格优惠欢迎来电咨询洽谈"
    first, second = (tokens(variant.encode(codec), kind) for variant in (text, text.replace("价", "阶")))
    assert 0.75 < len(first & second) / len(first) < 1


def test_encodings_and_forwarding_give_the_plain_words():
    text = "naïve offer of cheap pills " * 5
    encoded = b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(text.encode())
    forms = [
        mail(base64.encodebytes(text.encode()), "Content-Transfer-Encoding: BASE64"),
        mail(base64.encodebytes(text.encode()) + b"-- \nlist footer", "Content-Transfer-Encoding: base64"),
        mail(text, "Content-Transfer-Encoding: base64"),
        mail(quopri.encodestring(text.encode()), "Content-Transfer-Encoding: quoted-printable"),
        mail(text, "Content-Transfer-Encoding: quoted-printable"),
        mail(text, "Content-Type: multipart/mixed; boundary=absent"),
        *(
            mail(text, f"Content-Type: {sloppy}")
            for sloppy in ("text/plain charset=x", '"text/html"', "", "text/x-y")
        ),
        mail(
            text.encode("utf-16-le").replace(b"\xef\0", "ï".encode()),
            "Content-Type: text/plain; charset=utf-16le",
        ),
        multipart(b"Content-Type: multipart/mixed; boundary=cutAA\n\n--cutAA\n" + encoded + b"--cutAA--"),
        multipart(
            b"Content-Transfer-Encoding: quoted-printable\n\n" + text.encode(),
            b"Content-Disposition: attachment; filename*=utf-8''a.pdf; filename*0=a.pdf\n\nx",
        ),
        mail(f'<img src="data:image/png;base64,{"A" * 200_000}">{text}', HTML),
        multipart(encoded).replace(b"boundary=cut", b"boundary=wrong"),
        b">From a@example.com\nSubject: a note\nno colon\nContent-Type: text/plain\n" + encoded,
        multipart(b"Content-Type: message/rfc822\n\n" + mail(text)),
        mail("", subject=f"=?utf-8?b?{base64.b64encode(text.encode()).decode()}?= a note"),
        mail("", subject=f"a note.=?utf-8?b?{base64.b64encode(text.encode()).decode()}?=."),
        multipart(b"Content-Type: text/plain\n" + text.encode()),
        multipart(text.encode() + b"\n\nmore"),
        multipart(b"a stray line\n\nmore", b"Content-Type: text/plain;\ncharset=utf-8\n" + encoded),
    ]
    for form in forms:
        assert words(mail(text)) <= words(form), form


@pytest.mark.parametrize(
    ("disguised", "trick"),
    [
        ("vi\u200bag\u00adra", "trick:invisible"),
        ("vi\u0430gr\u0430", "trick:look-alike"),
        ("vi<!-- x -->ag<b></b>ra", "trick:split-word"),
        ('via<span style="display:none">zzz</span>gra', "trick:hidden-text"),
        ("ｖｉａｇｒａ", "html:body"),
    ],
)
def test_disguised_words(disguised, trick):
    assert {"viagra", trick} <= tokens(mail(disguised, HTML))


def test_a_salvaged_messages_file_names_are_decoded():
    refused = "Content-Transfer-Encoding: quoted-printable\n\ncafé".encode()
    file = b'Content-Type: application/pdf; name="=?utf-8?b?UmVjaG51bmcucGRm?="\n\n%PDF'
    assert "file:rechnung" in tokens(multipart(refused, file))


@pytest.mark.parametrize("before", ["<script>a", "<p hidden>a<b", "<!-- a", "<plaintext>", "<textarea>a", ""])
def test_a_page_leaves_nothing_behind_for_the_next(before):
    page = mail('<p>Buy <a href="http://shop.example">now</a>', HTML)
    alone = tokens(page)
    tokens(mail(before, HTML))
    assert tokens(page) == alone >= {"buy", "now"}


def test_real_russian_is_untouched():
    assert words(mail("Сор и роса")) - words(mail("")) == {"сор", "и", "роса"}
    assert "trick:look-alike" not in tokens(mail("Сор и роса, says Anna"))


@pytest.mark.parametrize(
    "style", ["display: none", "VISIBILITY:hidden", "font-size:0px", "opacity:0", "color:#FFF"]
)
def test_hidden_text_is_kept_apart(style):
    found = tokens(mail(f'shown <div style="{style}"><b>secret</b></div> after', HTML))
    assert {"shown", "after", "hidden:secret"} <= found and "secret" not in found


@pytest.mark.parametrize(
    "reset", ['style="font-size:14px"', 'style="font: 14px Arial"', "size=3", "class=body"]
)
def test_text_inside_a_zero_size_wrapper_is_visible(reset):
    page = f'<body bgcolor=black text=white><p style="font-size:0"><font {reset}>receipt</font></p></html>end'
    found = tokens(mail(page, HTML))
    assert {"receipt", "end"} <= found and "trick:hidden-text" not in found


def test_padding_does_not_save_spam():
    padding = " ".join((HAM.partition(b"\n\n")[2].decode().split() * 9)[:300]).encode()
    head, _, body = SPAM.partition(b"\n\n")
    hidden = head + b"\nContent-Type: text/html\n\n<div hidden>" + padding + b"</div>" + body
    assert [v.verdict for v in spamboost.load().classify_many([SPAM + padding, hidden])] == ["spam", "spam"]


def test_a_spam_like_opening_sets_a_floor_below_the_spam_cutoff(model):
    padding = "meeting agenda review patch lunch report draft schedule notes budget server release"
    verdict = spamboost.load(model).classify(mail("cash prize " * 13 + padding, subject="x"), explain=True)
    assert verdict.verdict == "unsure" and "(spam-like opening)" in [clue.token for clue in verdict.clues]


def test_blanks_cannot_push_the_words_out_of_reach():
    assert "pills" in words(mail(" \n" * 5000 + "pills")) & words(mail("\u200c\xa0" * 5000 + " pills", HTML))


def test_a_pgp_block_is_one_token():
    ciphertext = "iQEzBAEBCAAd+x/y" * 4 + "\nAb==\n=x1Yz"
    signed = mail(f"hi\n-----BEGIN PGP SIGNATURE-----\n\n{ciphertext}\n-----END PGP SIGNATURE-----\nbye")
    assert tokens(signed) == tokens(mail("hi bye")) | {"block:pgp"}
    assert "pills" in tokens(mail("-----BEGIN PGP MESSAGE-----\n\nbuy cheap pills"))


def test_a_large_attachment_hides_nothing_and_can_be_learned():
    pdf = b"Content-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n" + base64.encodebytes(
        bytes(3_000_000)
    )
    assert "afterwards" in words(multipart(pdf, b"\nafterwards"))
    spamboost.learn(multipart(pdf), "spam")
    assert spamboost.load().classify(multipart(pdf)).verdict == "spam"


@pytest.mark.parametrize(
    "text",
    [
        "Note: call me\nback",
        "URGENT: call me back",
        "From: call me back",
        "From here call\nme: back",
        "Status: call me back",
        "Received: 500 USD",
    ],
)
def test_a_bare_text_with_a_colon_loses_no_words(text):
    assert parse(canonical(text.encode())).text == text


def test_kinds():
    texts = [
        "see you at six",
        "word " * 200,
        "Dear Ann,\n\nhello",
        "Subject: hi",
        "From: a@example.com\n\nhi",
    ]
    assert [parse(text.encode()).kind for text in texts] == ["sms", "mail", "mail", "mail", "mail"]


PIECES = [
    *b"\n|\r\n|\r| |\t|:|\0|\xff|\xff\xfe|--x\n|--x--|=?utf-8?q?=0A?=|<a |</html>|&#0;|&#xD800;|text".split(
        b"|"
    ),
    b"Subject: s\n",
    b"Content-Type: multipart/mixed; boundary=x\n",
    b"Content-Type: text/html; charset=utf-16\n",
    b"Content-Type: message/rfc822\n",
    b"Content-Transfer-Encoding: base64\n",
    b"Content-Transfer-Encoding: quoted-printable\n",
]


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=4), max_size=30).map(b"".join))
def test_any_bytes_get_tokens_that_can_be_stored(raw):
    for message in (raw, b"Subject: s\n" + raw):
        for token in tokens(message) | tokens(message, "sms"):
            assert token.encode() and "\n" not in token and "\0" not in token

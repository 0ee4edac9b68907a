import hashlib
import io
import threading
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from spamboost import SpamboostError, read_table
from spamboost.message.raw import canonical
from spamboost.sources import mailboxes, sms_collection
from tests.support import HAM, SAMPLE, SPAM, UNPRIVILEGED, mail, make_maildir, run, run_json

ROWS = [("ham", 'She said "hi", then left; café'), ("spam", "WIN £5, now"), ("ham", "42"), ("spam", "spam")]
ENVELOPE = b"From ann@example.com Thu Jan  1 00:00:00 2026\n"


def table(text, encoding="utf-8"):
    Path("table.csv").write_bytes(text.encode(encoding))
    return read_table("table.csv")


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("cell", [str, quoted])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("top", [[], ["{}"], ["My texts, 2026", "", "{}"], ["My texts"]])
def test_layouts(separator, cell, order, top):
    heading = separator.join(["Label", "Text"][::order])
    lines = [separator.join([label, cell(text)][::order]) for label, text in ROWS]
    assert table("\n".join([*(line.format(heading) for line in top), *lines])) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\n\n", "\n\t\n"])
@pytest.mark.parametrize("labels", [("HAM", " Spam "), ("0", "1")])
def test_encodings_line_ends_and_labels(encoding, line_end, labels):
    assert table("".join(f"{labels[a == 'spam']}\t{b}{line_end}" for a, b in ROWS), encoding) == ROWS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('ham\t"open\nspam\tclose"\n', ['"open', 'close"']),
        ('ham,"open\nspam,close"\n', ['"open', 'close"']),
        ('text,label\n"rooms A,1\nand B",0\nb,1', ["rooms A,1\nand B", "b"]),
        ('0.0,"Pick:\n1,eggs\n0,milk"\n1.0,"a\nb"\n', ["Pick:\n1,eggs\n0,milk", "a\nb"]),
        ('0,"a\nb"\n1,"list:\n1,apples"\n', ["a\nb", "list:\n1,apples"]),
        ('label,text\n0,"Totals:\n1,200 units"\n1,b', ["Totals:\n1,200 units", "b"]),
        ('ham,"two\nlines"\nspam,one\n', ["two\nlines", "one"]),
        ("v1,v2,,,\nham,a,b,c,\nspam,d,,,\n", ["a,b,c", "d"]),
        (",label,text,date\n0,ham,a,2026\n1,spam,b,2026\n", ["a", "b"]),
        ("id,text,spam\n0,a,0\n1,b,1\n", ["a", "b"]),
        ("spam,text\n0,a\n1,b\n", ["a", "b"]),
        ("7,ham,a\n8,spam,b\n", ["a", "b"]),
        ('label,text\nham,"Totals:\n1,200 units"\nspam,b', ["Totals:\n1,200 units", "b"]),
        ('body,label,urls\n"a\nb",0,1\n"c\nd",1,0', ["a\nb", "c\nd"]),
        ("My title\ntext,label,predicted\na,0,spam\nb,1,ham", ["a", "b"]),
        ('id\tlabel\ttext\n10\tham\t"a\n11\tspam\t6"', ['"a', '6"']),
        ("2026-01-01 10:00,ham,see you\n2026-01-02 11:00,spam,win", ["see you", "win"]),
        ("m1,ham,see you\nm2,spam,win", ["see you", "win"]),
        ("author,comment,label\nAnn Lee,see you at six then,0\nBo Li,wow,1", ["see you at six then", "wow"]),
        ("email,comment,label\nann@example.com,see you,0\nbo@example.com,wow,1", ["see you", "wow"]),
        ("Mon Jan 4,ham,你好\nTue Jan 5,spam,发票", ["你好", "发票"]),
        ("type,body,result\n1,a,ham\n0,b,spam", ["a", "b"]),
        ("label,text\nham,a\n\ufefflabel,text\nspam,b", ["a", "b"]),
        ("email,spam\na,0\nb,1", ["a", "b"]),
        ("text,is_ham\na,1\nb,0", ["a", "b"]),
        ("Spam?,SMS text\n0,a\n1,b", ["a", "b"]),
        ("Corpus,2026\nham,a\nspam,message", ["a", "message"]),
        ('Message ID,Message,Spam/Ham,Date\n0,"a\nb",ham,2026\n1,c,spam,2026', ["a\nb", "c"]),
        ("subject,body,label\ns,a,ham\nt,b,spam\n", ["Subject: s\n\na", "Subject: t\n\nb"]),
        (f"ham,{'a' * 200_000}\nspam,b", ["a" * 200_000, "b"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_no_row_is_dropped_or_cut(text, expected):
    assert table(text) == list(zip(["ham", "spam"], expected, strict=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ham\ta\nmaybe\tb\nspam\tc", "line 2: unknown label 'maybe'"),
        ("hma\thello there\nham\ta\nspam\tb", "line 1: unknown label 'hma'"),
        ("label\ttext\nmaybe\tb\nham\ta", "line 2: unknown label 'maybe'"),
        ("legit\tOk\nham\ta", "line 1: unknown label 'legit'"),
        ("no spam\tsee you\nham\ta", "line 1: unknown label 'no spam'"),
        ("see you at 5, bring the cake\na,ham\nb,spam", "line 1: unknown label"),
        ('ham,"two\nlines"\nham,a\nspam,"say "hi" now"\n', "line 4: a stray quote"),
        ('1,win\n0,"open\n1,free texts\n0,close"\n', "line 2: a quote opens either"),
        ("a,0,1\nb,1,0", "several columns"),
        ("ham\ta\nspam\n", "line 2: no text"),
        ("\n\n", "is empty"),
        ("label,text\n", "no labels"),
        ("PK\x03\x04\0\0", "not a text table"),
    ],
)
def test_bad_tables_name_the_cause(text, cause):
    with pytest.raises(SpamboostError, match=cause):
        table(text)


def test_stray_quotes_swallow_no_rows_labelled_with_digits():
    texts = ['"open', "500 free texts", 'close"', '"win" now']
    found = table("".join(f"{number % 2},{text}\n" for number, text in enumerate(texts)))
    assert found == list(zip(["ham", "spam"] * 2, texts, strict=True))


def read(path):
    return list(mailboxes.read(mailboxes.entries(str(path))))


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("block", [7, 600, 1 << 20])
def test_an_mbox_splits_at_envelopes_only(monkeypatch, line_end, block):
    monkeypatch.setattr(mailboxes, "_BLOCK", block)
    prose = "hi\n\nFrom here on\nNote: x\n\nFrom 9:00 to 10:00\nTo: y\n\nFrom now until Fri Jan 8 17:00 sorry"
    messages = [
        HAM,
        mail(prose),
        SPAM,
    ] * 3
    Path("box").write_bytes(b"".join(ENVELOPE + m + b"\n" for m in messages).replace(b"\n", line_end))
    found = read("box")
    assert [item.source for item in found] == [f"box:{n}" for n in range(1, 10)]
    assert [canonical(item.raw) for item in found] == [canonical(m) for m in messages]


@pytest.mark.parametrize("envelope", [b"From ", b"From nobody", b"From - Do Jan  1 00:00:00 2026"])
def test_other_envelopes(envelope):
    Path("box").write_bytes((envelope + b"\n" + HAM + b"\n") * 2)
    assert [canonical(item.raw) for item in read("box")] == [canonical(HAM)] * 2


def test_messages_that_thunderbird_has_deleted_are_left_out():
    Path("box").write_bytes(b"".join(ENVELOPE + b"X-Mozilla-Status: %04x\n" % n + HAM for n in (9, 1)))
    assert [item.source for item in read("box")] == ["box:2"]


def test_a_file_of_one_message_is_named_by_its_path():
    Path("one").write_bytes(ENVELOPE + HAM)
    assert read("one") == [("one", ENVELOPE + HAM)]


def test_only_a_maildirs_own_messages_are_read():
    inbox = make_maildir(Path("Maildir"), [HAM, ENVELOPE + HAM + b"\n" + ENVELOPE + HAM])
    make_maildir(inbox / ".Junk", [SPAM])
    for name in ("dovecot.index", "dovecot-uidlist", "tmp/1", "new/2"):
        (inbox / name).write_bytes(HAM)
    assert [item.source for item in read(inbox)] == [
        "Maildir/cur/0000:2,S",
        "Maildir/cur/0001:2,S",
        "Maildir/new/2",
    ]


def test_an_unreadable_file_is_named_and_the_rest_goes_on():
    Path("box").mkdir()
    for name in "cba":
        Path("box", name).write_bytes(HAM + name.encode())
    Path("box/b").chmod(0)
    Path("box/loop").symlink_to(".")
    assert [v["source"] for v in run_json("classify", "box", status=1, prefix=UNPRIVILEGED)] == [
        "box/a",
        "box/c",
    ]
    done = run("train", "--ham", "box", status=1, prefix=UNPRIVILEGED)
    assert b"box/b: Permission denied" in done.stderr and b"2 ham" in done.stdout


@pytest.fixture
def archive(monkeypatch):
    """A local server in UCI's place."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as file:
        file.write(SAMPLE, sms_collection.NAME)
    Path("sms.zip").write_bytes(packed.getvalue())
    server = HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(sms_collection, "URL", f"http://127.0.0.1:{server.server_port}/sms.zip")
    monkeypatch.setattr(sms_collection, "SHA256", hashlib.sha256(packed.getvalue()).hexdigest())
    yield Path("sms.zip")
    server.shutdown()
    server.server_close()


def test_the_corpus_is_downloaded_once(archive):
    path = sms_collection.find()
    archive.unlink()
    assert Path(path).read_bytes() == SAMPLE.read_bytes() and sms_collection.find() == path


@pytest.mark.parametrize(
    ("spoil", "cause"), [(Path.unlink, "cannot download"), (lambda p: p.write_text("x"), "checksum")]
)
def test_a_failed_download_says_what_to_get_and_where_to_put_it(archive, home, spoil, cause):
    spoil(archive)
    with pytest.raises(SpamboostError, match=f"{cause}.*get http.*into ./data"):
        sms_collection.find()
    assert not (home / ".cache").exists()

import contextlib
import ssl
import time

import keyring
import pytest
from imapclient import SEEN, IMAPClient

from tests.mail.mailboxes import PASSWORD, dovecot, message, snapshot, write_maildir, write_mbox
from voice_agent.acts import Errand
from voice_agent.connectors.mail import errands, imap, local
from voice_agent.connectors.mail.headers import fields
from voice_agent.connectors.mail.imap import ImapMailbox
from voice_agent.connectors.mail.local import LocalMailbox
from voice_agent.connectors.mail.pin import PinGate
from voice_agent.dialogue.tasks.mail.data import FETCH_BODIES, OPEN_FOLDER, SEARCH
from voice_agent.dialogue.tasks.mail.query import Query
from voice_agent.errors import InputError

NESTED = b"Subject: Nested\n" + b"Content-Type: message/rfc822\n\n" * 2000
MESSAGES = [
    message("Kim Parker", "Lunch", "At noon.\n\nFrom now on, at one.", 1),
    b"\xff\xfe\x00 not a message at all\n",
    NESTED,
    message("Noah Fisher", "Plans", "Large. " + "\n" * 200_000, 2),
]


def fill(path):
    write_maildir(path, MESSAGES, seen={0})
    write_maildir(path / ".Work.Old_Projects", [message("Owen Baker", "Budget")])
    return path


def perform(mailbox, name, **arguments):
    return errands.MailErrands(mailbox, PinGate(None, None)).perform(Errand(name, arguments))


def text(mailbox, entry, folder="inbox"):
    body = perform(mailbox, FETCH_BODIES, folder=folder, keys=[entry.key]).data.get(entry.key)
    return body and " ".join(body.parts)


@pytest.fixture(scope="module")
def running(program):
    with dovecot(program("dovecot"), fill) as server:
        yield server


@pytest.fixture
def server(running, monkeypatch):
    for name, value in running.environment.items():
        monkeypatch.setenv(name, value)
    return running


@pytest.fixture(params=["maildir", "mbox", "imap"])
def mailbox(request, tmp_path):
    if request.param == "imap":
        return ImapMailbox(request.getfixturevalue("server").url)
    if request.param == "maildir":
        return LocalMailbox(fill(tmp_path))
    write_mbox(tmp_path / "Inbox", MESSAGES, seen={0})
    (tmp_path / "Inbox.msf").write_text("an index")
    (tmp_path / "Work.sbd").mkdir()
    write_mbox(tmp_path / "Work.sbd" / "Old Projects", [message("Owen Baker", "Budget")])
    return LocalMailbox(tmp_path)


def test_every_kind_of_mailbox_gives_the_same_mail_and_a_broken_message_hides_nothing(mailbox):
    inbox = perform(mailbox, OPEN_FOLDER, folder="inbox").data
    assert [(m.sender, m.subject, m.unread) for m in inbox.messages] == [
        ("Noah Fisher", "Plans", True),
        ("an unknown sender", "Nested", True),
        ("an unknown sender", "no subject", True),
        ("Kim Parker", "Lunch", False),
    ]
    assert text(mailbox, inbox.messages[0]) == "Large."
    assert text(mailbox, inbox.messages[1]) is None
    assert text(mailbox, inbox.messages[3]) == "At noon. From now on, at one."
    assert inbox.others == ("old projects",)
    other = perform(mailbox, OPEN_FOLDER, folder="old projects").data
    assert [m.sender for m in other.messages] == ["Owen Baker"]


def test_a_folder_that_has_gone_is_a_failed_task(mailbox):
    assert not perform(mailbox, OPEN_FOLDER, folder="gone").ok


@pytest.mark.parametrize("write", [write_maildir, write_mbox])
def test_reading_changes_no_file(write, tmp_path):
    mailbox = LocalMailbox(write(tmp_path / "mail", MESSAGES))
    before = snapshot(tmp_path)
    assert any([text(mailbox, entry) for entry in mailbox.listing("inbox")[0]])  # noqa: C419
    assert snapshot(tmp_path) == before


def test_reading_over_imap_changes_no_flag(server):
    def flags():
        with IMAPClient("127.0.0.1", server.port, ssl_context=ssl.create_default_context()) as client:
            client.login("alex@example.org", PASSWORD)
            client.select_folder("INBOX", readonly=True)
            return [set(item[b"FLAGS"]) for item in client.fetch(client.search(), ["FLAGS"]).values()]

    mailbox = ImapMailbox(server.url)
    for entry in mailbox.listing("inbox")[0]:
        text(mailbox, entry)
    assert flags() == [{b"\\Seen", b"\\Recent"}, *[{b"\\Recent"}] * 3]


def test_a_later_imap_listing_fetches_only_new_headers_and_follows_every_change(server, monkeypatch):
    fetched = []
    monkeypatch.setattr(imap, "fields", lambda head: fetched.append(head) or fields(head))
    with IMAPClient("127.0.0.1", server.port, ssl_context=ssl.create_default_context()) as client:
        client.login("alex@example.org", PASSWORD)
        client.create_folder("Changing")
        try:
            mailbox = ImapMailbox(f"{server.url}/Changing")
            assert mailbox.listing("inbox")[0] == []
            for subject in ("Deleted", "Read"):
                client.append("Changing", message(subject=subject))
            mailbox.listing("inbox")
            client.select_folder("Changing")
            client.delete_messages([1])
            client.add_flags([2], [SEEN])
            client.append("Changing", message(subject="Arrived"))
            later = mailbox.listing("inbox")[0]
        finally:
            client.select_folder("INBOX", readonly=True)
            client.delete_folder("Changing")
    assert [(entry.subject, entry.unread) for entry in later] == [("Read", False), ("Arrived", True)]
    assert len(fetched) == 3


def test_past_the_limit_the_latest_imap_messages_are_listed(server, monkeypatch):
    monkeypatch.setattr(imap, "MAX_MESSAGES", 2)
    assert [entry.subject for entry in ImapMailbox(server.url).listing("inbox")[0]] == ["Nested", "Plans"]


def test_imap_is_searched_by_the_words_of_a_text_and_a_search_that_is_cut_short_says_so(server, monkeypatch):
    def found(words):
        query = Query(subject=words)
        return perform(ImapMailbox(server.url), SEARCH, folders=("inbox", "old projects"), query=query).data

    assert "Lunch" in [entry.subject for entry in found("noon").messages]
    assert (found("noo").messages, found("noo").thorough) == ((), True)
    monkeypatch.setattr(errands, "SEARCH_SECONDS", 0)
    assert not found("noon").thorough


def test_an_untrusted_certificate_is_refused(server, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(InputError, match="certificate is not trusted"):
        ImapMailbox(server.url).check()


def test_a_certificate_for_another_name_is_refused(server):
    with pytest.raises(InputError, match="mismatch"):
        ImapMailbox(server.url.replace("127.0.0.1", "localhost")).check()


def test_a_wrong_password_is_named_as_the_cause(server, monkeypatch):
    monkeypatch.setenv("VOICE_AGENT_MAIL_PASSWORD", "wrong")
    with pytest.raises(InputError, match=r'login: "\[AUTHENTICATIONFAILED\] Auth.*TOKEN_COMMAND'):
        ImapMailbox(server.url).check()


def test_a_token_is_kept_while_it_works_and_fetched_again_when_it_does_not(server, monkeypatch, tmp_path):
    """Dovecot speaks XOAUTH2 here, and checks the token against its password file."""
    token = tmp_path / "my token"
    monkeypatch.delenv("VOICE_AGENT_MAIL_PASSWORD")
    monkeypatch.setenv("VOICE_AGENT_MAIL_TOKEN_COMMAND", f"cat '{token}'")
    mailbox = ImapMailbox(server.url)
    token.write_text("hunter2\n")
    with pytest.raises(InputError, match=r"refused the token: .*AUTHENTICATIONFAILED") as error:
        mailbox.check()
    assert "hunter2" not in str(error.value)
    token.write_text("token-1\n")
    with tokens_accepted(server, "token-1"):
        mailbox.check()
        token.write_text("token-two\n")
        assert len(mailbox.listing("inbox")[0]) == len(MESSAGES)
    with tokens_accepted(server, "token-two"):
        mailbox.check()


@contextlib.contextmanager
def tokens_accepted(server, token):
    users = server.authority.with_name("users")
    before = users.read_text()
    try:
        rewrite(users, before.replace(PASSWORD, token))
        yield
    finally:
        rewrite(users, before)


def rewrite(users, text):
    users.write_text(text)
    time.sleep(1.1)  # Dovecot looks at the file once a second.


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("false", "exited with 1"),
        ("echo hunter2 expires soon", "nothing else"),
        ("./missing", "cannot be run"),
    ],
)
def test_a_token_command_that_fails_is_named_as_the_cause(server, monkeypatch, command, cause):
    monkeypatch.setenv("VOICE_AGENT_MAIL_TOKEN_COMMAND", command)
    with pytest.raises(InputError, match=cause) as error:
        ImapMailbox(server.url).check()
    assert "hunter2" not in str(error.value)


def test_an_inbox_in_any_case_is_listed_once(server, monkeypatch):
    monkeypatch.setattr(IMAPClient, "list_folders", lambda _: [((), b"/", "Inbox"), ((), b"/", "Sent")])
    assert ImapMailbox(server.url).listing("inbox")[1] == ["inbox", "sent"]


def test_the_password_can_come_from_the_keyring(server, monkeypatch):
    monkeypatch.delenv("VOICE_AGENT_MAIL_PASSWORD")
    with pytest.raises(InputError, match=r"keyring set voice-agent alex@example\.org@127\.0\.0\.1"):
        ImapMailbox(server.url)
    kept = {("voice-agent", "alex@example.org@127.0.0.1"): PASSWORD}
    monkeypatch.setattr(keyring, "get_password", lambda *account: kept.get(account))
    assert len(ImapMailbox(server.url).listing("inbox")[0]) == len(MESSAGES)


def test_a_url_can_name_the_folder_to_start_in(server):
    assert ImapMailbox(f"{server.url}/Work.Old_Projects").listing("inbox")[0][0].sender == "Owen Baker"
    with pytest.raises(InputError, match="no folder named Nothing"):
        ImapMailbox(f"{server.url}/Nothing").check()


def test_the_library_logs_no_mail_even_when_debugging(server, caplog):
    caplog.set_level("DEBUG")
    assert perform(ImapMailbox(server.url), OPEN_FOLDER, folder="inbox").ok
    assert "Parker" not in caplog.text


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("imap://alex@127.0.0.1", "over TLS"),
        ("imaps://alex:hunter2@127.0.0.1", "VOICE_AGENT_MAIL_PASSWORD"),
        ("imaps://alex:hunter2/x@127.0.0.1", "host and port"),
        ("imaps://127.0.0.1", "user or the host"),
    ],
)
def test_a_bad_url_is_refused_without_showing_a_password(url, cause):
    with pytest.raises(InputError, match=cause) as error:
        ImapMailbox(url)
    assert "hunter2" not in str(error.value)


def test_a_message_is_found_after_a_mail_program_has_flagged_it(tmp_path):
    mailbox = LocalMailbox(write_maildir(tmp_path, [message()]))
    [entry], [file] = mailbox.listing("inbox")[0], (tmp_path / "new").iterdir()
    assert text(mailbox, entry) == "At noon."
    flagged = file.rename(tmp_path / "cur" / f"{file.name}:2,S")
    assert text(mailbox, entry) == "At noon."
    flagged.unlink()
    assert text(mailbox, entry) is None


def test_a_rewritten_mbox_never_gives_one_message_for_another(tmp_path):
    mailbox = LocalMailbox(write_mbox(tmp_path / "mail", [message("Kim"), message("Ann", text="Other.")]))
    kims = mailbox.listing("inbox")[0][0]
    write_mbox(tmp_path / "mail", [message("Ann", text="Other.")])
    assert text(mailbox, kims) is None


@pytest.mark.parametrize(
    ("line", "unread"),
    [
        (b"X-Mozilla-Status: 0001", [False]),
        (b"X-Mozilla-Status: 0000", [True]),
        (b"X-Mozilla-Status: 0009", []),
        (b"X-Status: D", []),
        (b"X-Gmail-Labels: Inbox,Unread", [True]),
        (b"X-Gmail-Labels: Inbox,Opened", [False]),
    ],
)
def test_each_mail_programs_flags_are_understood(line, unread, tmp_path):
    mailbox = LocalMailbox(write_mbox(tmp_path / "mail", [line + b"\n" + message()]))
    assert [entry.unread for entry in mailbox.listing("inbox")[0]] == unread


def test_an_mbox_saved_on_windows_with_an_unescaped_from_is_split_rightly(tmp_path):
    path = write_mbox(tmp_path / "mail", [message(text="Hi.\n\nFrom here it is far."), message("Ann")])
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b">From", b"From").replace(b"\n", b"\r\n"))
    mailbox = LocalMailbox(path)
    assert [text(mailbox, m) for m in mailbox.listing("inbox")[0]] == ["Hi. From here it is far.", "At noon."]


@pytest.mark.parametrize("write", [write_maildir, write_mbox])
def test_past_the_limit_the_latest_messages_are_listed(write, tmp_path, monkeypatch):
    monkeypatch.setattr(local, "MAX_MESSAGES", 2)
    mailbox = LocalMailbox(write(tmp_path / "mail", [message(subject=f"Part {n}") for n in range(5)]))
    assert [entry.subject for entry in mailbox.listing("inbox")[0]] == ["Part 3", "Part 4"]


def test_what_is_not_a_mailbox_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("Dear diary")
    (tmp_path / "old mac").write_bytes(b"From kim Mon Jan  5 09:00:00 2026\rSubject: Lunch\r\rAt noon.\r")
    for path in ("notes.txt", "old mac", "", "missing"):
        with pytest.raises(InputError, match="No such file" if path == "missing" else "not a Maildir"):
            LocalMailbox(tmp_path / path).check()

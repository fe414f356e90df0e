"""The whole agent, in typed words."""

import pytest

from tests.mail.mailboxes import dovecot, message, snapshot, write_maildir, write_mbox
from voice_agent.acts import Act
from voice_agent.agent.load import load_agent
from voice_agent.call.conversation import Conversation
from voice_agent.channels.text import TextCall
from voice_agent.dialogue.tasks.mail.session import LastHeard
from voice_agent.errors import InputError


@pytest.fixture(scope="module")
def agent():
    return load_agent("mail", space="elvis")


def call_with(agent, **options):
    call = TextCall(Conversation(agent, seed=1, **options))
    call.greeting = call.greet().say
    return call


@pytest.mark.parametrize(
    ("said", "command", "slots"),
    [
        ("what's new", "whats_new", {}),
        ("any new messages from Kim", "whats_new", {"sender": "Kim"}),
        ("read my new messages", "read_new", {}),
        ("read the next message", "next", {}),
        ("next one", "next", {}),
        ("read the previous one", "previous", {}),
        ("read the second message", "second", {}),
        ("summarize my mail by sender and subject", "by_both", {}),
        ("summarize the work folder by subject", "by_subject", {"folder": "work"}),
        ("summarize the messages from Kim", "summarize", {"sender": "Kim"}),
        ("read the one about lunch from Kim Parker", None, {"sender": "Kim Parker", "subject": "Lunch"}),
        ("read Noah's messages", None, {"sender": "Noah's"}),
        ("call me tomorrow", None, {"subject": "Call me tomorrow"}),
        ("go back to my inbox", None, {"folder": "inbox"}),
        ("read the messages from Zed", None, {"sender": "Zed"}),
        ("anything from Kim or Owen", None, {"sender": "Kim or Owen"}),
        ("read it again", "repeat", {}),
        ("undo", "back", {}),
        ("delete it", "change", {}),
    ],
)
def test_requests_are_understood(agent, said, command, slots):
    call = call_with(agent).conversation
    heard = agent.language.parse(said, call.listening, call.context.time.date())
    assert (heard.command, {slot: guess.value for slot, guess in heard.slots.items()}) == (command, slots)


def test_the_papers_policy_summarizes_by_both_only_at_first(agent):
    call = call_with(agent.with_policy("paper"))
    assert "5 new messages" in call.greeting
    turns = [call.say(words) for words in ("summarize", "messages from Kim", "summarize")]
    assert [turn.choices[0].action for turn in turns] == ["SummBoth", "ReadFirst", "SummSystem"]


def test_a_summary_by_both_names_the_folder_and_each_sender_once(agent):
    said = call_with(agent).say("summarize by both").say
    assert said.startswith("In your inbox, you have one message from Kim Parker ")
    assert ". From Noah Fisher, " in said
    assert [said.count(name) for name in ("inbox", "Kim", "Noah")] == [1, 1, 1]


def test_every_moment_has_its_own_help_and_prompt(agent):
    for kind in ("help", "prompt"):
        texts = {agent.planner.candidates([Act(kind, moment)])[0].text for moment in LastHeard.__args__}
        assert len(texts) == len(LastHeard.__args__)


def test_a_name_too_old_to_be_listened_for_is_still_found(tmp_path):
    recent = [message(f"Sender{n}", f"Topic {n}", number=n) for n in range(1, 600)]
    mailbox = write_mbox(tmp_path / "inbox", [message("Zed Quill", "Elephant census", "Twelve."), *recent])
    call = call_with(load_agent("mail", mailbox=str(mailbox)))
    assert "Quill" not in dict(call.conversation.listening.values)["sender"]
    assert "can't find anything from Yorick" in call.say("read the messages from Yorick").say
    assert "Twelve." in call.say("read the messages from Zed Quill please").say
    assert "Twelve." in call.say("read the message about the elephant census").say


def test_mail_that_looks_like_a_command_or_a_template_stays_text(tmp_path):
    messages = [message("Help", "Goodbye", "Say {0} %s."), message("Ann", "Next", "Second.", 1)]
    call = call_with(load_agent("mail", mailbox=str(write_mbox(tmp_path / "inbox", messages))))
    assert "Say 0 %s." in call.say("read the message about goodbye").say
    assert "You can" in call.say("help").say
    assert call.say("goodbye").final


def test_a_real_mailbox_is_not_served_without_a_pin_nor_opened_to_a_remote_caller(
    agent, tmp_path, monkeypatch
):
    agent.check_serving()
    mailbox = str(write_mbox(tmp_path / "inbox", [message()]))
    unguarded = load_agent("mail", mailbox=mailbox)
    with pytest.raises(InputError, match="VOICE_AGENT_MAIL_PIN"):
        unguarded.check_serving()
    assert call_with(unguarded, remote=True).say("[0000]").final

    monkeypatch.setenv("VOICE_AGENT_MAIL_PIN", "4829")
    guarded = load_agent("mail", mailbox=mailbox)
    guarded.check_serving()
    call = call_with(guarded, remote=True)
    assert "PIN" in call.say("read").say
    call.say("it's four eight two nine")
    assert "At noon." in call.say("read").say
    assert "PIN" in call_with(load_agent("mail"), remote=True).greeting


def test_no_event_holds_the_callers_words(agent):
    events = []
    call_with(agent, emit=events.append).say("the zebra lunch thing, you know, the quokka")
    assert not any(word in repr(events).lower() for word in ("zebra", "lunch", "quokka"))


def test_the_command_reads_a_maildir_and_leaves_it_and_the_store_clean(cli, tmp_path):
    mailbox = write_maildir(tmp_path / "mail", [message("Zed Quill", "Elephants", "Twelve of them.")])
    before = snapshot(mailbox)
    options = ("--agent", "mail", "--mailbox", mailbox, "--data", tmp_path / "data")
    lines = cli("talk", "--text", "--json", *options, stdin="messages from Zed\ngoodbye\n").lines
    assert [choice["state"] for choice in lines[0]["choices"]] == ["- 0 greet -"]
    assert "Twelve of them." in lines[1]["say"]
    assert snapshot(mailbox) == before
    assert not any(b"Zed" in file.read_bytes() for file in snapshot(tmp_path / "data"))


def test_the_command_reads_imap(cli, program):
    with dovecot(program("dovecot"), lambda path: write_maildir(path, [message()])) as server:
        talk = ("talk", "--text", "--agent", "mail", "--mailbox", server.url)
        assert "At noon." in cli(*talk, stdin="read\n", env=server.environment).stdout
        assert "no password" in cli(*talk, code=2).stderr

import pytest

from benchmarks.nodes import free_port
from voice_agent import models
from voice_agent.errors import InputError


def test_the_version_is_printed(cli):
    assert cli("--version").stdout.startswith("voice-agent 0.")


def test_doctor_reads_the_settings_file_places_a_call_and_names_what_is_down(cli, tmp_path):
    (tmp_path / "desk.toml").write_text(
        'name = "desk"\nhours.mon-sun = "0:00-24:00"\ndiary.services.visit = 30\n'
        f'diary.calendar = "http://me@127.0.0.1:{free_port()}/diary/"'
    )
    (tmp_path / "serve.toml").write_text(
        f'agent = "desk.toml"\nsip = {free_port()}\nallow = "127.0.0.1"\n'
        f'register = "sip:700@127.0.0.1:{free_port()};transport=tcp"'
    )
    found = cli("doctor", "--settings", tmp_path / "serve.toml", "--json", code=1).lines
    states = {line["part"]: line["state"] for line in found if line["part"] != "sound"}
    assert states == dict.fromkeys(("agent", "models", "store", "test call"), "ok") | {
        "calendar": "fault",
        "registration": "fault",
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("max-call = 3", "did you mean max_calls"),
        ('token = "x"', "environment"),
        ("max-calls = 0", "serve.toml: max-calls"),
        ("[serve]\nrecord = true", "top of the file"),
        ('http = ["a", "b"]', "takes one value"),
    ],
)
def test_a_faulty_setting_is_named(cli, tmp_path, line, cause):
    (tmp_path / "serve.toml").write_text(line)
    assert cause in cli("serve", "--settings", tmp_path / "serve.toml", code=2).stderr


def test_a_folder_of_models_takes_the_place_of_the_hub(tmp_path, monkeypatch):
    monkeypatch.setenv(models.OFFLINE, str(tmp_path))
    with pytest.raises(InputError, match="voice-agent models"):
        models.fetch("openai/whisper-base.en", "config.json")
    (file := tmp_path / "openai/whisper-base.en/config.json").parent.mkdir(parents=True)
    file.write_text("{}")
    assert models.fetch("openai/whisper-base.en", "config.json") == file

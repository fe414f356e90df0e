"""Real hold music and announcements call an agent, over and over, until it hangs up. Virtual time.

They are Debian's asterisk-moh-opsound-wav and asterisk-core-sounds-en-wav.
"""

import argparse
import itertools
from pathlib import Path

import numpy as np

from benchmarks.turn_taking import Call
from voice_agent.acts import REQUESTS, Heard
from voice_agent.agent.load import load_agent
from voice_agent.audio.convert import Samples, count
from voice_agent.audio.files import read_audio
from voice_agent.call.speech import Speech
from voice_agent.cli.reporting import print_table
from voice_agent.events import RATE
from voice_agent.hearing.recognizer import load_recognizer
from voice_agent.speaking.cache import PromptCache
from voice_agent.speaking.load import load_voice

AGENTS = ("dental", "takeaway", "town-hall")
ANNOUNCEMENTS = (
    "vm-intro", "ss-noservice", "queue-periodic-announce", "basic-pbx-ivr-main", "demo-congrats",
    "tt-allbusy", "vm-mailboxfull", "privacy-unident", "queue-youarenext", "demo-echotest",
)  # fmt: skip
GAP = count(2)
LONGEST = count(600)


def outcome(speech: Speech, agent: str, sound: Samples) -> list[str]:
    call = Call(load_agent(agent).rehearsal(), speech)
    line, loop = call.line, np.pad(sound, (0, GAP + -len(sound) % RATE))
    for second in itertools.cycle(loop.reshape(-1, RATE)):
        if line.ended or line.transfer or line.loop.now >= LONGEST:
            break
        call.send(second)
    replies = line.conversation.replies
    understood = sum(isinstance(reply.given, Heard) and reply.given.matched for reply in replies)
    requests = sum(reply.move.errand.name in REQUESTS for reply in replies if reply.move.errand)
    ending = "put through" if line.transfer else "hung up" if line.ended else "still on"
    return [f"{line.loop.now / RATE:.0f}", str(understood), str(requests), ending]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="not used")
    parser.add_argument("--sounds", type=Path, default=Path("/usr/share/asterisk"))
    folder = parser.parse_args().sounds
    speech = Speech(load_recognizer(), PromptCache(load_voice()))
    spoken = [folder / f"sounds/en_US_f_Allison/{name}.wav" for name in ANNOUNCEMENTS]
    paths = [*sorted(folder.glob("moh/*.wav")), *spoken]
    rows = [
        [path.stem, agent, *outcome(speech, agent, read_audio(path))]
        for path, agent in zip(paths, itertools.cycle(AGENTS))
    ]
    print_table(["sound", "agent", "seconds", "turns understood", "requests", "ending"], rows)


if __name__ == "__main__":
    main()

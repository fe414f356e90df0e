"""Synthesizes the sample caller's answers."""

from voice_agent.audio.files import write_audio
from voice_agent.channels.demo import FOLDER, VOICE, WORDS
from voice_agent.speaking.piper import PiperVoice

if __name__ == "__main__":
    voice = PiperVoice(VOICE, steady=True)
    for name, words in WORDS.items():
        write_audio(FOLDER / f"{name}.ogg", voice.speak(words))

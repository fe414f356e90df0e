"""A Pipecat voice agent with no language model. It runs in the peer's environment, not in ours.

Arguments: the port, the Whisper folder, the Piper file, and `defaults` or `tuned`.
"""

import functools
import sys
from pathlib import Path

from loguru import logger

logger.remove()
logger.add(sys.stderr, level="ERROR")

# ruff: noqa: E402 (Pipecat logs as it is imported.)
import uvicorn
from fastapi import FastAPI, WebSocket
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.frames.frames import LLMContextFrame, TTSSpeakFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.services.piper import tts
from pipecat.services.whisper import stt
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.workers.runner import WorkerRunner

RATE, PHONE_RATE = 16_000, 8_000
REPLY = "Which town would you like?"

port, whisper, voice, setup = int(sys.argv[1]), sys.argv[2], Path(sys.argv[3]), sys.argv[4]
app = FastAPI()

# In Pipecat's favour: by itself it would load both models again for every call.
stt.WhisperModel = functools.cache(stt.WhisperModel)
tts.PiperVoice.load = functools.cache(tts.PiperVoice.load)


class Replier(FrameProcessor):
    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        await self.push_frame(
            TTSSpeakFrame(REPLY) if isinstance(frame, LLMContextFrame) else frame, direction
        )


@app.websocket("/twilio")
async def twilio(websocket: WebSocket):
    await websocket.accept()
    while (message := await websocket.receive_json())["event"] != "start":
        pass
    settings = TwilioFrameSerializer.InputParams(auto_hang_up=False)
    await hold(websocket, TwilioFrameSerializer(message["start"]["streamSid"], params=settings))


async def hold(websocket, serializer):
    wire = FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=serializer)
    transport = FastAPIWebsocketTransport(websocket, wire)
    if setup == "tuned":
        hearing = stt.WhisperSTTService.Settings(model=whisper, no_speech_prob=0.8)
        turns = LLMUserAggregatorParams(
            vad_analyzer=SileroVADAnalyzer(params=VADParams(start_secs=0.1, stop_secs=0.2, min_volume=0.3)),
            user_turn_strategies=UserTurnStrategies(
                stop=[SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=0.2)]
            ),
        )
    else:
        hearing = stt.WhisperSTTService.Settings(model=whisper)
        turns = LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    stages = [
        transport.input(),
        stt.WhisperSTTService(device="cpu", compute_type="int8", settings=hearing),
        LLMContextAggregatorPair(LLMContext(), user_params=turns).user(),
        Replier(),
        tts.PiperTTSService(
            download_dir=voice.parent, settings=tts.PiperTTSService.Settings(voice=voice.stem)
        ),
        transport.output(),
    ]
    rates = PipelineParams(audio_in_sample_rate=RATE, audio_out_sample_rate=PHONE_RATE)
    worker = PipelineWorker(Pipeline(stages), params=rates, enable_rtvi=False)

    @transport.event_handler("on_client_disconnected")
    async def hang_up(*_):
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


uvicorn.run(app, host="127.0.0.1", port=port, log_level="error")

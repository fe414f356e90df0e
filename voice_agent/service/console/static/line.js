// The audio thread's end of a call: microphone to 20 ms frames at 16 kHz, and frames to the speaker.

const RATE = 16000;
const FRAME = 320;
const MOST_CUSHION = 12;

// Linear interpolation. The low-pass filters around this node keep aliases out.
function resampler(from, to, emit) {
  let last = 0;
  let position = 0;
  return (sample) => {
    for (; position < 1; position += from / to) emit(last + (sample - last) * position);
    position -= 1;
    last = sample;
  };
}

class Line extends AudioWorkletProcessor {
  frame = [];
  waiting = [];
  ready = [];
  playing = false;
  speaking = false;
  cushion = 3; // Frames held against jitter. It grows each time that speech runs dry.

  constructor() {
    super();
    this.hear = resampler(sampleRate, RATE, (sample) => this.collect(sample));
    this.play = resampler(RATE, sampleRate, (sample) => this.ready.push(sample));
    this.port.onmessage = ({ data }) => {
      const frame = new Int16Array(data);
      // A delay that has built up is shed in silence, or barge-in would seem slow for the rest of the call.
      if (this.waiting.length <= this.cushion || frame.some(Boolean)) this.waiting.push(frame);
    };
  }

  collect(sample) {
    if (this.frame.push(Math.max(-1, Math.min(1, sample)) * 32767) === FRAME) {
      this.port.postMessage(Int16Array.from(this.frame));
      this.frame = [];
    }
  }

  process([[microphone]], [[speaker]]) {
    microphone?.forEach(this.hear);
    this.playing ||= this.waiting.length >= this.cushion;
    while (this.playing && this.ready.length < speaker.length) {
      const frame = this.waiting.shift();
      if (!frame && this.speaking) this.cushion = Math.min(this.cushion + 2, MOST_CUSHION);
      this.playing = Boolean(frame);
      this.speaking = frame?.some(Boolean);
      frame?.forEach((sample) => this.play(sample / 32768));
    }
    speaker.set(this.ready.splice(0, speaker.length));
    return true;
  }
}

registerProcessor("line", Line);

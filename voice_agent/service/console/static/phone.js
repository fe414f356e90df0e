// Holds a call over a WebSocket, and shows the turns that the server sends.

const BUSY = 1013;
const TAIL_MS = 300; // The end of the goodbye is still in the speaker's buffer when the socket closes.
const MICROPHONE_FAULTS = {
  NotAllowedError: "The microphone is blocked. Allow it for this page, then try again.",
  NotFoundError: "No microphone was found.",
  NotReadableError: "The microphone is in use by another program.",
};

const [phone, dial, status, keys, level, timeline, invitation, review] = [
  "phone", "dial", "status", "keys", "level", "timeline", "invitation", "review",
].map((id) => document.getElementById(id));

let hangUp = null;

function show(text, live) {
  status.textContent = text;
  dial.textContent = live ? "Hang up" : "Start call";
  dial.className = live ? "danger" : "primary";
  keys.disabled = !live;
  level.setAttribute("width", 0);
}

// An eighth-order Butterworth filter just under half the line's rate.
function lowPass(audio, source) {
  return [-5.85, -4.42, -0.92, 8.17].reduce(
    (node, Q) => node.connect(new BiquadFilterNode(audio, { frequency: 7400, Q })),
    source,
  );
}

function receive({ html, event, id }) {
  if (event === "started") {
    timeline.replaceChildren();
    invitation.hidden = review.hidden = true;
    review.href = `/calls/${id}`;
  }
  if (event === "taken back") [...timeline.querySelectorAll(".turn:not(.taken-back)")].at(-1)?.classList.add("taken-back");
  const following = timeline.getBoundingClientRect().bottom <= innerHeight + 40;
  timeline.insertAdjacentHTML("beforeend", html); // Escaped by the template that draws stored calls.
  const reasons = timeline.lastElementChild?.querySelector("details");
  // Details that share a name close each other, so only the latest turn shows its reasons unasked.
  if (reasons) Object.assign(reasons, { name: "reasons", open: true });
  if (following && getComputedStyle(phone).position === "sticky") timeline.lastElementChild?.scrollIntoView({ block: "nearest" });
}

function converse(audio, microphone) {
  const socket = new WebSocket(location.origin.replace("http", "ws") + phone.dataset.socket);
  socket.binaryType = "arraybuffer";
  const send = (message) => socket.readyState === WebSocket.OPEN && socket.send(message);
  const line = new AudioWorkletNode(audio, "line", { channelCount: 1, channelCountMode: "explicit" });
  lowPass(audio, audio.createMediaStreamSource(microphone)).connect(line);
  lowPass(audio, line).connect(audio.destination);
  line.port.onmessage = ({ data }) => {
    if (send(data) !== false) level.setAttribute("width", Math.sqrt(Math.max(0, ...data) / 32768) * 100);
  };
  keys.onclick = ({ target }) => target.value && send(JSON.stringify({ key: target.value }));
  socket.onopen = () => show("Connected. Speak any time.", true);
  socket.onmessage = ({ data }) => (typeof data === "string" ? receive(JSON.parse(data)) : line.port.postMessage(data, [data]));
  hangUp = () => socket.close(1000);
  microphone.getTracks()[0].onended = hangUp;
  return new Promise((resolve) => (socket.onclose = ({ code }) => setTimeout(resolve, TAIL_MS, code)));
}

async function call() {
  if (!isSecureContext) return show("Browsers allow the microphone only on localhost or over HTTPS.", false);
  hangUp = () => {};
  status.textContent = "Connecting…";
  const audio = new AudioContext();
  let microphone;
  try {
    // Noise suppression bends the words that the recognizer needs.
    microphone = await navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: true, noiseSuppression: false } });
    await audio.audioWorklet.addModule("/static/line.js");
    const code = await converse(audio, microphone);
    if (code === BUSY) show("All lines are busy. Try again in a moment.", false);
    else if (code !== 1000) show("The connection was lost. Reload the page if this happens again.", false);
    else if (phone.dataset.next) location.assign(phone.dataset.next);
    else show("The call has ended.", false);
  } catch (error) {
    show(MICROPHONE_FAULTS[error.name] ?? `The call could not start: ${error.message}`, false);
  } finally {
    microphone?.getTracks().forEach((track) => track.stop());
    audio.close();
    hangUp = null;
    if (review) review.hidden = !invitation.hidden;
  }
}

dial.onclick = () => (hangUp ?? call)();
addEventListener("keydown", ({ key, ctrlKey, metaKey, repeat }) => {
  if (!ctrlKey && !metaKey && !repeat) [...keys.elements].find((button) => button.value === key)?.click();
});

// The browser's camera: on exactly while the state says so.
import { patiently, prepare } from "./api.js";
import { settledChoice } from "./choices.js";
import { $, make, setText } from "./dom.js";
import { pause, state, update, watch } from "./state.js";

const SHORT_SIDE = 240;
// With this many frames on their way, the next ones are dropped, so that none queues.
const MOST_UNCONFIRMED = 4;
const RETRY_SECONDS = 3;

const causes = {
  NotAllowedError: "The browser has no permission to use the camera. Allow it beside the address, and try again.",
  NotFoundError: "No camera was found. Plug one in, and try again.",
  NotReadableError: "The camera cannot be read. Another program may be using it.",
};

const video = $("video"), canvas = make("canvas");
const stop = (problem) => update({ camera: false, recording: null, problem });

$("camera").onclick = () => (state.camera ? stop("") : update({ camera: true, problem: "" }));

watch(() => [state.camera], async (wanted, signal) => {
  setText($("camera"), wanted ? "Stop camera" : "Start camera");
  update({ stream: null });
  if (!wanted) return;
  if (!navigator.mediaDevices) return stop("Browsers give the camera only to localhost or HTTPS. Start the server with --tls-cert and --tls-key.");
  try {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { width: 640, height: 480 } }), [track] = stream.getTracks();
    if (signal.aborted) return track.stop();
    signal.onabort = () => track.stop();
    track.onended = () => stop("The camera was unplugged, or its permission was withdrawn.");
    update({ stream, open: null });
  } catch (error) {
    if (!signal.aborted) stop(causes[error.name] ?? `The camera cannot be opened: ${error.message}`);
  }
});

// Returns a data URL at once. toBlob would wait for an idle moment.
function snapshot() {
  const { videoWidth, videoHeight } = video, scale = SHORT_SIDE / Math.min(videoWidth, videoHeight);
  const [width, height] = [videoWidth, videoHeight].map((side) => Math.round(side * scale));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.imageSmoothingQuality = "medium";
  context.drawImage(video, 0, 0, width, height);
  return canvas.toDataURL("image/jpeg", 0.85);
}

// Sends frames and shows their answers. It resolves when the socket closes, with the server's reason if it gave one.
const converse = (query, signal) => new Promise((resolve) => {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/app/live${query}`);
  let unconfirmed = 0, error;
  signal.onabort = () => socket.close();
  socket.onclose = () => resolve(error);
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.kind === "taken") unconfirmed--;
    else if (message.kind === "error") error = message.error;
    else if (!signal.aborted) update({ live: { status: "Live", moment: message } });
  };
  const send = (now, { captureTime = now }) => {
    if (socket.readyState !== WebSocket.OPEN) return;
    video.requestVideoFrameCallback(send);
    if (unconfirmed >= MOST_UNCONFIRMED) return;
    const file = atob(snapshot().split(",")[1]), frame = new Uint8Array(8 + file.length);
    new DataView(frame.buffer).setFloat64(0, captureTime / 1000, true);
    for (let i = 0; i < file.length; i++) frame[8 + i] = file.charCodeAt(i);
    socket.send(frame);
    unconfirmed++;
  };
  socket.onopen = () => video.requestVideoFrameCallback(send);
});

// The server also hangs up on a hidden page, which sends nothing.
watch(() => [state.stream, settledChoice(), state.attempt], async (stream, chosen, _, signal) => {
  update({ live: stream && { status: "Connecting…" } });
  while (stream && chosen) {
    const error = await prepare(chosen, signal).then(({ query }) => {
      signal.throwIfAborted();
      if (state.prepared.error) return void update({ attempt: state.attempt + 1 }); // the server is back
      return patiently(() => converse(query, signal));
    }).catch(({ message }) => message);
    signal.throwIfAborted();
    update({ live: { status: "Not connected", error } });
    await pause(RETRY_SECONDS, signal);
  }
});

// Returns a clip and a picture of its middle.
export async function record(stream, seconds, signal) {
  const recorder = new MediaRecorder(stream), recorded = new Promise((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));
  signal.addEventListener("abort", () => recorder.stop());
  await new Promise((resolve) => {
    recorder.onstart = resolve;
    recorder.start();
  });
  await pause(seconds / 2, signal);
  const picture = snapshot();
  await pause(seconds / 2, signal);
  recorder.stop();
  return { video: await recorded, picture };
}

// Plays the source in the video element or, where the browser cannot, keeps time for the frames that the server sends.
import { duration } from "./analysis.js";
import { $, clock, setText } from "./dom.js";
import { state, update, watch } from "./state.js";
import { current } from "./videos.js";

const video = $("video");

export function seek(seconds) {
  // The very end would loop to the start.
  update({ time: Math.max(Math.min(seconds, duration() - 0.01), 0) });
  if (!state.flipping) video.currentTime = state.time;
}

watch(() => [state.stream, current()?.id], (stream, id, signal) => {
  update({ time: 0, paused: false, flipping: false, playable: 0 });
  document.body.dataset.source = stream ? "camera" : id ? "video" : "none";
  signal.onabort = () => {
    URL.revokeObjectURL(video.src);
    video.srcObject = null;
    video.removeAttribute("src");
    video.load();
  };
  if (stream) video.srcObject = stream;
  if (stream || !id) return;
  video.addEventListener("error", () => update({ flipping: true }), { signal });
  video.addEventListener("loadedmetadata", () => update({ flipping: !video.videoWidth, playable: isFinite(video.duration) ? video.duration : 0 }), { signal });
  video.src = URL.createObjectURL(current().file);
});

watch(() => [state.stream, current()?.id, state.paused], (stream, id, paused, signal) => {
  $("play").ariaLabel = paused ? "Play" : "Pause";
  if (paused || !(stream || id)) return video.pause();
  video.play().catch(() => {}); // the error event tells of a format that it cannot play
  let before;
  requestAnimationFrame(function tick(now) {
    if (signal.aborted || stream) return;
    const passed = (now - (before ?? now)) / 1000;
    update({ time: state.flipping ? (state.time + passed) % duration() || 0 : video.currentTime });
    before = now;
    requestAnimationFrame(tick);
  });
});

export const togglePlaying = () => update({ paused: !state.paused });
$("play").onclick = togglePlaying;
$("scrubber").oninput = () => seek($("scrubber").valueAsNumber);
watch(() => [Math.round(10 * state.time) / 10, duration()], (time, length) => {
  $("transport").hidden = !length;
  Object.assign($("scrubber"), { max: length, value: time });
  setText($("clock"), `${clock(Math.min(time, length))} / ${clock(length)}`);
});

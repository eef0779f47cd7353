// Has the server analyse the open video, for as long as it is open and the choice stays.
import { isRefusal, messages, patiently, prepare, upload } from "./api.js";
import { choice, settledChoice } from "./choices.js";
import { state, update, watch } from "./state.js";
import { current, keyOf, setAnswer } from "./videos.js";

// Finished analyses make it free to look at another video or tab, and come back. Their pictures are large.
const finished = new Map(), MOST_FINISHED = 4;

async function analyse(chosen, video, key, signal) {
  const { moments, pictures } = state.analysis, evidence = [], { query } = await prepare(chosen, signal);
  let answer;
  for await (const message of messages(await upload("/app/analyse", query, video, signal), "segments")) {
    signal.throwIfAborted();
    if (message.kind === "moment") {
      const { frame, flow, ...moment } = message;
      moments.push(moment);
      if (frame) pictures.push(message);
      update({ analysis: { moments, pictures, duration: message.end, reached: message.time } });
    } else if (message.kind === "answer") {
      answer = message;
    } else if (message.kind === "evidence") {
      evidence.push(message);
    } else {
      const segments = message.segments ?? [], duration = segments.at(-1)?.end ?? state.analysis.duration;
      finished.set(key, { moments, pictures, duration, reached: Infinity, answer, evidence, segments });
      if (finished.size > MOST_FINISHED) finished.delete(finished.keys().next().value);
    }
  }
  signal.throwIfAborted();
  update({ analysis: finished.get(key) });
  setAnswer(key, answer);
}

let analysed;
watch(() => [current()?.id, choice(), settledChoice(), state.attempt], async (id, chosen, settled, _, signal) => {
  const key = keyOf(chosen, id), video = current();
  // The length is the video's own, so it outlasts a change of model.
  const duration = id === analysed ? state.analysis?.duration : 0;
  analysed = id;
  update({ analysis: video && (finished.get(key) ?? { moments: [], pictures: [], duration, reached: -Infinity }) });
  if (!video || !settled || finished.has(key)) return;
  if (state.prepared.error) return update({ analysis: { ...state.analysis, error: state.prepared.error } });
  setAnswer(key);
  try {
    await patiently(() => analyse(chosen, video, key, signal));
  } catch (error) {
    if (signal.aborted) return;
    setAnswer(key, { error: error.message, mayPass: !isRefusal(error) });
    if (isRefusal(error) && !current().timeline) update({ open: null, problem: error.message });
    else update({ analysis: { ...state.analysis, error: error.message } });
  }
});

export const duration = () => (current() && (state.analysis?.duration || state.playable || current().timeline?.duration)) || 0;

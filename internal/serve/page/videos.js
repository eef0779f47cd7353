// The list of videos: those opened in this tab, and those kept for their timelines.
import { isRefusal, patiently, post, prepare, upload } from "./api.js";
import { choice, settledChoice } from "./choices.js";
import { $, UNKNOWN, count, enable, make, percent, save, setText, showList, singleClick } from "./dom.js";
import { derived, reported, state, update, watch, withEntry } from "./state.js";
import { change } from "./store.js";

// A video lacks its file where a table named it, or where the browser had no room for it.
export const videos = derived(() => [state.opened, state.files, state.timelines], (opened, files, timelines) =>
  [...new Set([...opened.keys(), ...files.keys(), ...timelines.keys()])].map((id) => {
    const timeline = timelines.get(id), file = files.get(id)?.file ?? opened.get(id);
    return { id, name: file?.name ?? timeline.name, file, timeline };
  }).sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true })));

// Returns the video or the taught clip that is on the screen.
export const current = derived(() => [state.open, videos(), state.clips], (id, all, clips) =>
  (clips.has(id) ? { id, name: clips.get(id).name ?? "Recorded clip", file: clips.get(id).video, isClip: true } : all.find((video) => video.id === id && video.file)));

export const show = (id) => update({ open: id, camera: false, recording: null, problem: "" });

// A file is known again by its name, its size and three stretches of it. Browsers give SHA-256 only to localhost and HTTPS.
async function idOf(file) {
  const stretch = 2 ** 14, starts = [0, file.size >>> 1, Math.max(file.size - stretch, 0)];
  const bytes = await Promise.all(starts.map((start) => file.slice(start, start + stretch).arrayBuffer())).catch(() => {
    throw new Error(`${file.name}: it cannot be read. If it is a folder, drop the videos in it.`);
  });
  const hash = bytes.reduce((sum, part) => new Uint8Array(part).reduce((h, byte) => Math.imul(h ^ byte, 16777619), sum), 0);
  return `${file.name} ${file.size} ${hash}`;
}

// Tables may write a name in another case, or without its extension.
export function isNamed(file, written) {
  const [name, wanted] = [file, written].map((text) => text.normalize().toLowerCase());
  return name === wanted || name.replace(/\.[^.]*$/, "") === wanted;
}

// Stores an annotated video apart from its timeline, since it may be slow to copy, or too large.
export async function keepFile(id) {
  if (state.files.has(id) || !state.opened.has(id) || !state.timelines.has(id)) return;
  const file = state.opened.get(id);
  await change([["files", id, { file }]]).catch((error) => {
    throw new Error(`${error.message} The timeline is kept, but ${file.name} must be opened again after a reload.`);
  });
}

export async function openVideos(files) {
  const read = await Promise.allSettled(files.map(idOf));
  const added = new Map(read.flatMap(({ value }, i) => (value ? [[value, files[i]]] : [])));
  update({ opened: new Map([...state.opened, ...added]), notice: null });
  const saving = [...added].flatMap(([id, file]) => {
    const waiting = [...state.timelines.values()].find((timeline) => timeline.awaitsVideo && isNamed(file.name, timeline.name));
    const joined = waiting && !state.timelines.has(id) && change([["timelines", waiting.id], ["timelines", id, { ...waiting, awaitsVideo: false }]]);
    return [joined, keepFile(id)];
  });
  const [first] = added.keys();
  if (first === state.open && state.analysis?.error) update({ attempt: state.attempt + 1 });
  if (first) show(first);
  await Promise.all([...saving, ...read.map(({ reason }) => reason && Promise.reject(reason))]);
}

export const keyOf = (chosen, id) => `${chosen.key}\n${id}`;
export const setAnswer = (key, answer) => update({ answers: withEntry(state.answers, key, answer) });
const answerOf = ({ id }) => state.answers.get(keyOf(choice(), id));

// An annotated video is not read again for each new model, or every round of training would be slower than the last.
const awaitsAnswer = (video) => video.file && !video.timeline && !answerOf(video);

// The open video gets its answer with its timeline. The others take turns, so that the server is never flooded.
const next = derived(() => [choice(), videos(), state.answers, state.open], (_, all, __, open) =>
  all.find((video) => video.id !== open && awaitsAnswer(video))?.id);

watch(() => [settledChoice(), next(), state.attempt], async (chosen, id, _, signal) => {
  if (!chosen || !id || state.prepared.error) return;
  const ask = async () => (await upload("/app/answer", (await prepare(chosen, signal)).query, videos().find((video) => video.id === id), signal)).json();
  const answer = await patiently(ask).catch((error) => ({ error: error.message, mayPass: !isRefusal(error) }));
  if (!signal.aborted) setAnswer(keyOf(chosen, id), answer);
});

export const tryAgain = () => update({ attempt: state.attempt + 1, problem: "", answers: new Map([...state.answers].filter(([, answer]) => !answer.mayPass)) });

export const isSecondOpinion = (answer) => answer?.by === "xclip";

function describe(video) {
  const answer = answerOf(video);
  if (!video.file) return "Open this video to see its events, and to train on them.";
  if (!answer && video.timeline) return "Annotated";
  if (!answer) return state.prepared?.error ? "No answer" : "Waiting…";
  if (answer.error) return answer.error.replace(`${video.name}: `, "");
  return (answer.label === UNKNOWN ? UNKNOWN : `${answer.label} ${percent(answer.top[0].probability)}`) + (isSecondOpinion(answer) ? ", second opinion" : "");
}

function remove(id) {
  const { name } = videos().find((video) => video.id === id), edits = ["timelines", "files"].filter((store) => state[store].has(id)).map((store) => [store, id]);
  update({ opened: withEntry(state.opened, id) });
  return edits.length && change(edits, `Removed ${name} and its events.`);
}

const row = ({ id }) => make("li", {},
  make("button", { className: "video", onclick: () => (answerOf({ id })?.mayPass && tryAgain(), show(id)) }, make("b"), make("em"), make("span")),
  make("button", { className: "remove", title: "Remove from this list", onclick: singleClick(reported(() => remove(id))) }, "×"));

watch(() => [videos(), state.answers, state.open, choice(), state.prepared], (all) => {
  $("videos-card").hidden = !all.length;
  showList($("videos"), all, row, ({ children: [button, remover] }, video) => {
    const [name, events, answer] = button.children;
    setText(name, video.name);
    setText(events, video.timeline ? count(video.timeline.events.length, "event") : "");
    setText(answer, describe(video));
    answer.className = answerOf(video)?.error ? "failed" : "";
    Object.assign(button, { title: video.name, ariaCurrent: video.id === state.open });
    enable(button, video.file);
    remover.ariaLabel = `Remove ${video.name}`;
  });
  const answers = all.map(answerOf).filter(Boolean), left = all.filter(awaitsAnswer).length, total = answers.length + left;
  setText($("videos-status"), left && total > 1 ? `${answers.length} of ${total} answered` : "");
  enable($("save-answers"), !left && answers.some((answer) => !answer.error));
});

$("save-answers").onclick = reported(async () => {
  const answered = videos().filter((video) => answerOf(video)?.top), missing = videos().length - answered.length;
  const rows = answered.map((video) => ({ ...answerOf(video), video: video.name }));
  save("answers.csv", await (await post("/app/answers.csv", JSON.stringify(rows))).blob());
  if (missing) update({ notice: { text: `The table leaves out ${count(missing, "video")} with no answer.` } });
});

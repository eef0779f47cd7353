// The teaching panel's actions, and their clips from the camera or from files.
import { upload } from "./api.js";
import { record } from "./camera.js";
import { $, count, enable, jpeg, make, onFiles, showList, singleClick, tidy } from "./dom.js";
import { derived, pause, reported, state, update, watch } from "./state.js";
import { change, newId } from "./store.js";
import { show } from "./videos.js";

const SECONDS = 3;
// The model calls it unknown, as it does anything else that is none of the actions.
export const IDLE = "idle";

// Rows stay in the order in which this tab met them, so that another tab's never takes the place of one.
const met = new Set();

// A clip whose action has gone shows under one with no name.
export const rows = derived(() => [state.actions, state.clips, state.blanks], (actions, clips, blanks) => {
  const all = [...clips.values()].sort((a, b) => a.id - b.id), ids = new Set([...actions.keys(), ...all.map((clip) => clip.action), ...blanks]);
  for (const id of ids) met.add(id);
  return [...[...met].filter((id) => ids.has(id) && id !== IDLE), IDLE].map((id, place) => {
    const typed = id === IDLE ? "Doing nothing" : actions.get(id)?.name ?? "";
    return { id, typed, name: tidy(typed), title: tidy(typed) || `action ${place + 1}`, clips: all.filter((clip) => clip.action === id) };
  });
});
const rowOf = (id) => rows().find((row) => row.id === id);

const addBlank = () => update({ blanks: [...state.blanks, newId()] });
const dropBlank = (id) => update({ blanks: state.blanks.filter((blank) => blank !== id) });
watch(() => [state.loaded], (loaded) => {
  while (loaded && rows().length < 3) addBlank();
});

function rename(id, name) {
  dropBlank(id);
  return change([["actions", id, { name }]]);
}

async function addClip(action, clip) {
  if (!rowOf(action)) return;
  await Promise.all([state.blanks.includes(action) && rename(action, ""), change([["clips", newId(), { action, ...clip }]])]);
}

// The server checks each file, so that a bad one is refused now and not by Train.
export async function addFiles(action, files) {
  const faults = [];
  for (const file of files) {
    try {
      const { frame } = await (await upload("/app/picture", "?", { name: file.name, file })).json();
      await addClip(action, { video: file, name: file.name, picture: jpeg(frame) });
    } catch (error) {
      faults.push(error.message);
    }
  }
  if (faults.length) throw new Error([...new Set(faults)].join("\n"));
}

// Stopping the camera, or deleting the action, ends the recording.
watch(() => [state.recording, state.stream, Boolean(rowOf(state.recording))], async (action, stream, exists, signal) => {
  update({ cue: "" });
  if (!exists) return update({ recording: null });
  if (!stream) return;
  try {
    for (const left of [3, 2, 1]) {
      update({ cue: `Get ready: ${left}` });
      await pause(0.6, signal);
    }
    update({ cue: `Recording: ${rowOf(action).title}` });
    const clip = await record(stream, SECONDS, signal);
    await addClip(action, clip);
  } catch (error) {
    if (!signal.aborted) update({ problem: error.message });
  }
  if (!signal.aborted) update({ recording: null });
});
watch(() => [state.cue], (cue) => Object.assign($("cue"), { textContent: cue, className: cue.startsWith("Recording") ? "recording" : "" }));

function removeAction(id) {
  const { title, clips } = rowOf(id);
  if (clips.length && !confirm(`Delete ${title} and its ${count(clips.length, "clip")}?`)) return;
  $("add-action").focus();
  if (state.blanks.includes(id)) return dropBlank(id);
  return change([["actions", id], ...clips.map((clip) => ["clips", clip.id])], `Deleted ${title}.`);
}

function actionElement({ id }) {
  const name = make("input", {
    readOnly: id === IDLE, placeholder: "Action's name", ariaLabel: "Name of the action", maxLength: 100, size: 6,
    oninput: reported(() => rename(id, name.value)),
  });
  const chooser = make("input", { type: "file", multiple: true, hidden: true });
  onFiles(chooser, reported((files) => addFiles(id, files)));
  const element = make("li", { action: id }, make("div", { className: "row" }, name,
    make("button", { className: "record", onclick: () => update({ recording: id, camera: true, problem: "" }) }, "Record"),
    make("button", { className: "files", title: "Add video files of this action", onclick: () => chooser.click() }, "Files"),
    make("button", { className: "remove", ariaLabel: "Delete this action", title: "Delete this action", hidden: id === IDLE, onclick: singleClick(reported(() => removeAction(id))) }, "×"),
    chooser), make("div", { className: "row clips" }));
  return element;
}

function clipElement({ id, action, name, picture }) {
  const remove = () => {
    element.closest("li").querySelector(".record").focus();
    return change([["clips", id]], `Deleted a clip of ${rowOf(action).title}.`);
  };
  const element = make("span", { className: name ? "take" : "take mirrored" },
    make("button", { className: "clip", title: `Play ${name ?? "this clip"}`, onclick: () => show(id) }, make("img", { src: picture, alt: "" })),
    make("button", { className: "forget", title: "Delete this clip", onclick: singleClick(reported(remove)) }, "×"));
  return element;
}

watch(() => [rows(), state.recording, state.dragging, state.open], (all, recording, dragging, open) => {
  showList($("actions"), all, actionElement, (element, { id, typed, title, clips }) => {
    const name = element.querySelector("input");
    if (name.value !== typed) name.value = typed;
    element.classList.toggle("target", dragging === id);
    enable(element.querySelector(".record"), recording === null);
    showList(element.lastChild, clips, clipElement, ({ children: [player, remover] }, clip, place) => {
      Object.assign(player, { ariaLabel: `Play clip ${place + 1} of ${title}`, ariaCurrent: clip.id === open });
      remover.ariaLabel = `Delete clip ${place + 1} of ${title}`;
    });
  });
});

$("add-action").onclick = () => {
  addBlank();
  queueMicrotask(() => $("actions").lastChild.previousSibling.querySelector("input").focus());
};

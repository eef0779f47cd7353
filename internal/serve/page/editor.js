// The commands that edit the open video's timeline, and their buttons, fields and keys.
import { duration } from "./analysis.js";
import { $, UNKNOWN, clock, colourOf, enable, make, setText, showList, styled, tidy } from "./dom.js";
import { SHORTEST, moveBoundary, paint, placeAt, withGaps } from "./events.js";
import { seek, togglePlaying } from "./player.js";
import { derived, reported, state, update, watch, withEntry } from "./state.js";
import { change, redo, undo } from "./store.js";
import { current, keepFile } from "./videos.js";

const NEW_SECONDS = 2, STEP = 0.2, LONG_STEP = 2;

export const found = derived(() => [state.analysis?.segments], (all = []) =>
  all.filter(({ label }) => label !== UNKNOWN).map(({ start, end, label }) => ({ start, end, label })));
// A timeline is the model's until its first edit, and the user's from then on.
export const events = () => current()?.timeline?.events ?? found();
export const hasTimeline = () => Boolean(current()?.timeline || state.analysis?.segments);
export const segments = derived(() => [state.draft ?? events(), duration()], withGaps);
export const isEditable = () => duration() > 0 && !current().isClip;

const segmentAt = (time) => segments()[placeAt(segments(), time)];
export const selected = () => (state.selected === null ? undefined : segmentAt(state.selected));
const middle = (start, end) => (start + end) / 2;

export async function setEvents(edited, selection = state.selected) {
  const { id, name, timeline } = current();
  update({ selected: selection, draft: null });
  await Promise.all([change([["timelines", id, { name, ...timeline, duration: duration(), events: edited }]], `Edited ${name}.`, id), timeline || keepFile(id)]);
}

const labels = derived(() => [state.timelines, events()], (timelines, shown) => {
  const all = new Set();
  for (const list of [shown, ...[...timelines.values()].map((timeline) => timeline.events)]) for (const { label } of list) all.add(label);
  return [...all].sort((a, b) => a.localeCompare(b));
});

function relabel(typed) {
  const segment = selected(), name = tidy(typed) || UNKNOWN;
  // Another case would make a class of its own.
  const label = [UNKNOWN, ...labels()].find((known) => known.toLowerCase() === name.toLowerCase()) ?? name;
  if (!segment || segment.label === label) return;
  if (label !== UNKNOWN) update({ lastLabel: label });
  return setEvents(paint(events(), segment.start, segment.end, label));
}

// The field takes the focus once it shows the selection.
const askForLabel = () => queueMicrotask(() => ($("event-label").focus(), $("event-label").select()));

export function add(start, end) {
  update({ paused: true });
  const saved = setEvents(paint(events(), start, end, state.lastLabel), middle(start, end));
  askForLabel();
  return saved;
}

function addAtPlayhead() {
  const start = Math.min(state.time, duration() - STEP), gap = segmentAt(start);
  return add(start, Math.min(start + NEW_SECONDS, gap.label === UNKNOWN && gap.end - start > STEP ? gap.end : duration()));
}

const canSplit = ({ start, end, label }) => label !== UNKNOWN && state.time - start >= SHORTEST && end - state.time >= SHORTEST;

function split() {
  const segment = segmentAt(state.time);
  return canSplit(segment) && setEvents(paint(events(), state.time, segment.end, segment.label), middle(state.time, segment.end));
}

// Times close to the video's ends mean those ends.
export const snapped = (time) => (time < SHORTEST ? 0 : time > duration() - SHORTEST ? duration() : time);

function moveSide(side, wanted) {
  const segment = selected(), time = snapped(wanted);
  if (!segment || time === segment[side]) return;
  const { start, end } = { ...segment, [side]: time };
  if (!(end - start >= SHORTEST)) throw new Error("An event must start before it ends.");
  return setEvents(moveBoundary(events(), segments(), segments().indexOf(segment) + (side === "end"), time), middle(start, end));
}

export function select(segment) {
  if (!segment) return;
  update({ selected: middle(segment.start, segment.end) });
  seek(segment.start);
}

const selectNext = (step) => select(segments()[placeAt(segments(), state.selected ?? state.time) + (selected() ? step : 0)]);

function discard() {
  const { id, name, file } = current();
  update({ opened: withEntry(state.opened, id, file), selected: null });
  return change([["timelines", id], ["files", id]], `Discarded your events of ${name}.`);
}

const buttons = {
  add: addAtPlayhead, split, delete: () => relabel(UNKNOWN), undo, redo, discard,
  clear: () => setEvents([], null), keep: () => setEvents(events()),
};
for (const [id, command] of Object.entries(buttons)) $(id).onclick = reported(command);

const keys = {
  " ": togglePlaying, arrowup: () => selectNext(-1), arrowdown: () => selectNext(1), home: () => seek(0), end: () => seek(Infinity),
  arrowleft: (shift) => seek(state.time - (shift ? LONG_STEP : STEP)), arrowright: (shift) => seek(state.time + (shift ? LONG_STEP : STEP)),
};
const editingKeys = {
  a: addAtPlayhead, s: split, delete: buttons.delete, backspace: buttons.delete, enter: () => selected() && askForLabel(),
  i: () => moveSide("start", state.time), o: () => moveSide("end", state.time), escape: () => update({ selected: null }),
  ...Object.fromEntries([..."123456789"].map((digit, place) => [digit, () => labels()[place] && relabel(labels()[place])])),
};
$("editor").addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase(), command = keys[key] ?? (isEditable() && editingKeys[key]);
  const isControlsOwn = event.target.matches("input") || (event.target.matches("button, summary") && (key === " " || key === "enter"));
  if (!command || isControlsOwn || state.draft || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  reported(command)(event.shiftKey);
});

const fields = { label: $("event-label"), start: $("event-start"), end: $("event-end") };
function showSelection(segment) {
  for (const field of Object.values(fields)) Object.assign(field, { disabled: !segment, value: "" });
  if (!segment) return;
  fields.label.value = segment.label === UNKNOWN ? "" : segment.label;
  for (const side of ["start", "end"]) fields[side].value = +segment[side].toFixed(3);
}

for (const [name, field] of Object.entries(fields)) {
  field.onchange = reported(async () => {
    try {
      await (name === "label" ? relabel(field.value) : moveSide(name, field.valueAsNumber));
    } catch (error) {
      showSelection(selected());
      throw error;
    }
  });
  field.onkeydown = ({ key, isComposing }) => {
    if (key === "Escape") showSelection(selected());
    if (key === "Escape" || (key === "Enter" && !isComposing)) $("track").focus({ preventScroll: true });
  };
}

watch(() => [current()?.id], () => update({ selected: null, draft: null }));

watch(() => [selected()?.start, selected()?.end, selected()?.label], (start, end, label) => {
  showSelection(selected());
  setText($("spoken"), label ? `${label}, ${clock(start)} to ${clock(end)}` : "");
  enable($("delete"), label && label !== UNKNOWN);
});

watch(() => [isEditable() && canSplit(segmentAt(state.time)), state.done.length, state.undone.length, events().length], (...enabled) =>
  ["split", "undo", "redo", "clear"].forEach((id, i) => enable($(id), enabled[i])));

watch(() => [labels(), selected()?.label], (all, chosen) => {
  showList($("known-labels"), all, () => make("option"), (option, label) => (option.value = label));
  showList($("palette"), all.slice(0, 9), () => make("button", {}, make("kbd"), make("span")), (button, label, place) => {
    Object.assign(styled(button, { "--colour": colourOf(label) }), { title: label, ariaPressed: label === chosen, onclick: reported(() => relabel(label)) });
    setText(button.firstChild, String(place + 1));
    setText(button.lastChild, label);
    enable(button, chosen);
  });
});

watch(() => [duration() > 0, isEditable(), Boolean(current()?.timeline), hasTimeline(), state.saving > 0], (shown, editable, edited, exists, saving) => {
  $("editor").hidden = !shown;
  $("editor").classList.toggle("fixed", !editable);
  $("keep").hidden = edited;
  $("discard").hidden = !edited;
  for (const id of ["keep", "export"]) enable($(id), exists);
  setText($("owner"), edited ? (saving ? "Yours: saving…" : "Yours: kept in this browser") : exists ? "The model's" : "");
});

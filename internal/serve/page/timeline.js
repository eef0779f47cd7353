// Draws the part of the timeline that is in view, and takes the pointer. A canvas has every event, and only
// those wide enough to read have an element, so an hour costs no more to draw than a minute.
import { duration } from "./analysis.js";
import { $, UNKNOWN, clock, colourOf, enable, make, setText, showList, styled } from "./dom.js";
import { add, events, found, hasTimeline, isEditable, segments, select, selected, setEvents, snapped } from "./editor.js";
import { SHORTEST, moveBoundary, paint, placeAt } from "./events.js";
import { seek } from "./player.js";
import { reported, state, update, watch } from "./state.js";
import { current } from "./videos.js";

// In pixels. The lanes' places are also in the style sheet.
const RULER = 20, LANE = 44, STRIP = 6, HEIGHT = 74, READABLE = 14, MOST_A_SECOND = 300, WIDEST = 8e6;
const scroller = $("scroller"), track = $("track"), canvas = $("lanes");

const scale = () => (state.zoom * state.width) / duration();
const xOf = (time) => time * scale() - state.scrolled;
const timeAt = (x) => (x + state.scrolled) / scale();
const xIn = (event) => event.clientX - track.getBoundingClientRect().left;
const mostZoom = () => Math.max(Math.min(MOST_A_SECOND * duration(), WIDEST) / state.width, 1);
const inView = (items) => items.slice(placeAt(items, timeAt(0)), placeAt(items, timeAt(state.width)) + 1);

function scrollTo(left, zoom = state.zoom) {
  $("extent").style.width = `${100 * zoom}%`;
  scroller.scrollLeft = left;
  update({ zoom, scrolled: scroller.scrollLeft });
}

function zoomBy(factor, x = Math.min(Math.max(xOf(state.time), 0), state.width)) {
  const zoom = Math.min(Math.max(state.zoom * factor, 1), mostZoom());
  scrollTo(((state.scrolled + x) * zoom) / state.zoom - x, zoom);
}

// The same stretch stays in view when the window changes.
new ResizeObserver(() => {
  const width = scroller.clientWidth;
  if (!width) return;
  scrollTo((state.scrolled * width) / (state.width || width));
  update({ width });
}).observe(scroller);
scroller.onscroll = () => update({ scrolled: scroller.scrollLeft });
scroller.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoomBy(2 ** (-event.deltaY / 150), xIn(event));
}, { passive: false });
$("zoom-in").onclick = () => zoomBy(2);
$("zoom-out").onclick = () => zoomBy(0.5);
$("editor").addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => {
  const factor = { "+": 2, "=": 2, "-": 0.5 }[key];
  if (factor && !target.matches("input") && !ctrlKey && !metaKey) zoomBy(factor);
});
watch(() => [current()?.id], () => scrollTo(0, 1));
watch(() => [state.zoom > 1, state.zoom < mostZoom()], (out, further) => (enable($("zoom-out"), out), enable($("zoom-in"), further)));

// The view follows a playhead that jumps, or runs out of it, but not one that the user has scrolled away from.
let lastTime = 0;
watch(() => [state.time], (time) => {
  const seen = (seconds) => xOf(seconds) >= -1 && xOf(seconds) <= state.width, jumped = state.paused || Math.abs(time - lastTime) > 1;
  if (state.zoom > 1 && !state.draft && !seen(time) && (jumped || seen(lastTime))) scrollTo(time * scale() - state.width / 5);
  lastTime = time;
});
watch(() => [Math.round(xOf(state.time))], (x) => ($("playhead").style.translate = `${x}px`));

function drawRuler(context) {
  const step = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600].find((seconds) => seconds * scale() >= 64) ?? 3600 * Math.ceil(64 / (3600 * scale()));
  Object.assign(context, { font: "11px system-ui, sans-serif", fillStyle: "#9aa3b8" });
  for (let time = step * Math.floor(timeAt(0) / step); xOf(time) < state.width; time += step) {
    context.fillRect(Math.round(xOf(time)), 6, 1, RULER - 9);
    context.fillText(clock(time), xOf(time) + 5, 14);
  }
}

function drawEvents(context, all, top, height) {
  let reached = -Infinity;
  for (const { start, end, label } of inView(all)) {
    const left = Math.max(Math.round(xOf(start)), -1), right = Math.max(Math.min(Math.round(xOf(end)), state.width), left + 1);
    if (label === UNKNOWN || right <= reached || xOf(end) < 0) continue;
    context.fillStyle = colourOf(label);
    context.fillRect(left, top, (reached = right) - left, height);
  }
}

const reachedX = () => Math.round(Math.min(Math.max(xOf(state.analysis?.reached ?? 0), 0), state.width));
const isLabelled = () => hasTimeline() || Boolean(state.draft);

watch(() => [segments(), found(), scale(), state.scrolled, state.width, reachedX(), selected(), isLabelled()], (all, modelled, pixels, _, width, reached, chosen, labelled) => {
  if (!width || !isFinite(pixels)) return $("timeline").replaceChildren();
  const hasElement = (segment) => (labelled && (segment.end - segment.start) * pixels >= READABLE) || segment === chosen;
  const context = Object.assign(canvas, { width: width * devicePixelRatio, height: HEIGHT * devicePixelRatio }).getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  drawRuler(context);
  drawEvents(context, inView(all).filter((segment) => !hasElement(segment)), RULER, LANE);
  // The strip shows how far the analysis has come, and then what it found.
  context.fillStyle = state.analysis?.segments ? "#212634" : "#9aa3b8";
  context.fillRect(0, HEIGHT - STRIP, reached, STRIP);
  drawEvents(context, modelled, HEIGHT - STRIP, STRIP);

  showList($("timeline"), inView(all).filter(hasElement), () => make("button", { tabIndex: -1 }), (button, segment) => {
    const { start, end, label } = segment, left = Math.max(xOf(start), -10), right = Math.min(xOf(end), width + 10);
    setText(button, label);
    styled(button, { left: `${left}px`, width: `${Math.max(right - left, 3)}px`, "--colour": colourOf(label) });
    Object.assign(button, {
      title: `${label}, ${clock(start)} to ${clock(end)}`, className: label === UNKNOWN ? "unknown" : "", ariaPressed: segment === chosen,
      onclick: ({ detail }) => detail || select(segment),
    });
  });
});

// Returns the place of the segment whose start the pointer is on. A narrow segment keeps its middle for selecting it.
function boundaryAt(event) {
  const all = segments(), x = xIn(event), place = placeAt(all, timeAt(x)), left = xOf(all[place].start), right = xOf(all[place].end);
  const reach = Math.min(event.pointerType === "touch" ? 16 : 7, (right - left) / 3);
  const near = x - left <= reach ? place : right - x <= reach ? place + 1 : -1;
  return [all[near - 1], all[near]].some((side) => side && side.label !== UNKNOWN) ? near : -1;
}

const onRuler = (event) => event.clientY - track.getBoundingClientRect().top < RULER;
track.onpointermove = (event) => event.buttons || (track.style.cursor = isEditable() && !onRuler(event) && boundaryAt(event) >= 0 ? "col-resize" : "");

// A click selects and seeks. A drag moves a boundary or makes an event, and on the ruler it only seeks.
track.onpointerdown = (down) => {
  if (down.button || !down.isPrimary) return;
  document.activeElement.blur(); // a label that is being typed belongs to the selection as it is now
  const before = events(), all = segments(), from = snapped(timeAt(xIn(down))), place = boundaryAt(down), gesture = new AbortController();
  const edits = isEditable() && !onRuler(down) && (place >= 0 || down.pointerType !== "touch");
  const on = (name, handle) => addEventListener(name, handle, { signal: gesture.signal });
  const cancel = () => (gesture.abort(), update({ draft: null }));
  let to;
  track.setPointerCapture(down.pointerId);
  on("pointermove", (move) => {
    if (to === undefined && Math.abs(move.clientX - down.clientX) < 4) return;
    to = snapped(timeAt(xIn(move)));
    if (edits) {
      const draft = place >= 0 ? moveBoundary(before, all, place, to) : paint(before, Math.min(from, to), Math.max(from, to), state.lastLabel);
      update({ draft, paused: true, selected: null });
    }
    if (edits || down.pointerType !== "touch") seek(to);
  });
  on("pointerup", reported(() => {
    const { draft } = state;
    cancel();
    track.focus({ preventScroll: true });
    if (!draft) {
      if (to === undefined) update({ selected: onRuler(down) ? state.selected : from });
      return seek(to ?? from);
    }
    if (events() !== before) throw new Error("The timeline changed during the drag. Try again.");
    if (place < 0) return Math.abs(to - from) >= SHORTEST && add(Math.min(from, to), Math.max(from, to));
    return setEvents(draft, all[place - 1] && all[place - 1].label !== UNKNOWN ? to - SHORTEST / 2 : to + SHORTEST / 2);
  }));
  on("pointercancel", cancel);
  on("keydown", ({ key }) => key === "Escape" && cancel());
};

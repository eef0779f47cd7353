// Edits of a timeline. Events are {start, end, label}, in order, and never overlap. No list is changed in place.
import { UNKNOWN } from "./dom.js";

export const SHORTEST = 0.04; // seconds: a frame
const rounded = (seconds) => Math.round(1000 * seconds) / 1000;

// Returns the place of the last item that has begun, or else 0.
export function placeAt(items, time, startOf = (item) => item.start) {
  let low = 0, high = items.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (startOf(items[middle]) <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

// Returns segments that cover a whole video: its events, and the unknown time between them.
export function withGaps(events, duration) {
  const segments = [];
  let reached = 0;
  for (const event of events) {
    if (event.start >= duration) break;
    if (event.start > reached) segments.push({ start: reached, end: event.start, label: UNKNOWN });
    segments.push(event.end > duration ? { ...event, end: duration } : event);
    reached = event.end;
  }
  if (rounded(reached) < rounded(duration)) segments.push({ start: reached, end: duration, label: UNKNOWN });
  return segments;
}

// Gives a stretch one label, in place of whatever it had. Every other edit is made of this.
export function paint(events, from, to, label) {
  const start = rounded(from), end = rounded(to), before = [], after = [];
  if (end <= start) return events;
  for (const event of events) {
    if (event.start < start) before.push(event.end > start ? { ...event, end: start } : event);
    if (event.end > end) after.push(event.start < end ? { ...event, start: end } : event);
  }
  return before.concat(label === UNKNOWN ? [] : { start, end, label }, after);
}

// Moves the boundary before segments[place]. The side that grows takes over all that it passes.
export function moveBoundary(events, segments, place, time) {
  const left = segments[place - 1], right = segments[place], boundary = right?.start ?? left.end;
  if (time > boundary) return paint(events, left?.start ?? 0, time, left?.label ?? UNKNOWN);
  return paint(events, time, right?.end ?? boundary, right?.label ?? UNKNOWN);
}

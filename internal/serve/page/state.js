// The page's one state. Handlers only update it. Whatever is drawn, played or asked of the server is a watcher of it.

function remembered() {
  try {
    return JSON.parse(localStorage.view);
  } catch {
    return {}; // a first visit, or a browser that keeps nothing
  }
}

export const state = {
  // Records by id, which store.js keeps in the browser and shares between tabs.
  actions: new Map(), clips: new Map(), timelines: new Map(), files: new Map(), models: new Map(),
  loaded: false, saving: 0, done: [], undone: [],

  // What to recognise with.
  tab: "usual", typing: "", labels: "", prepared: null, downloads: [], waiting: 0, attempt: 0,

  // The source: the camera once it has a stream, or else the video or clip whose id is open.
  camera: false, stream: null, live: null,
  opened: new Map(), open: null, analysis: null, answers: new Map(),
  time: 0, paused: false, flipping: false, playable: 0,

  // Editing. A time within it stands for the selected segment, and a draft is the events during a drag.
  selected: null, draft: null, zoom: 1, scrolled: 0, width: 0, lastLabel: "event",

  // Teaching. A blank is the id of a row that has nothing to keep yet.
  blanks: [], recording: null, cue: "", training: null, progress: null,

  dragging: null, problem: "", notice: null,
  ...remembered(),
};

const watchers = [];
let due = false;

export function update(changes) {
  Object.assign(state, changes);
  if (!due) queueMicrotask(settle);
  due = true;
}

const same = (a, b) => b && a.every((value, i) => Object.is(value, b[i]));

function settle() {
  due = false;
  for (const watcher of watchers) {
    const inputs = watcher.inputs();
    if (same(inputs, watcher.seen)) continue;
    watcher.work?.abort();
    const { signal } = (watcher.work = new AbortController());
    watcher.seen = inputs;
    (async () => watcher.run(...inputs, signal))().catch((error) => signal.aborted || update({ problem: error.message }));
  }
}

// Calls run with the inputs whenever one of them changes, and with a signal that aborts when one next does.
export function watch(inputs, run) {
  watchers.push({ inputs, run });
  update();
}

// Returns a function whose value is computed again only when an input has changed.
export function derived(inputs, compute) {
  let seen, value;
  return () => {
    const now = inputs();
    if (!same(now, seen)) [seen, value] = [now, compute(...now)];
    return value;
  };
}

// Wraps a handler, so that its failure is shown.
export const reported = (work) => async (...inputs) => {
  update({ problem: "" });
  try {
    await work(...inputs);
  } catch (error) {
    update({ problem: error.message });
  }
};

// Returns a copy of a map in which a key has a value, or has gone.
export function withEntry(map, key, value) {
  const copy = new Map(map);
  if (value) copy.set(key, value);
  else copy.delete(key);
  return copy;
}

export const pause = (seconds, signal) => new Promise((resolve, reject) => {
  signal.throwIfAborted();
  setTimeout(() => (signal.aborted ? reject(signal.reason) : resolve()), 1000 * seconds);
});

watch(() => [state.tab, state.labels, state.open], (tab, labels, open) => {
  try {
    localStorage.view = JSON.stringify({ tab, labels, typing: labels, open });
  } catch {
    // store.js says when the browser keeps nothing
  }
});

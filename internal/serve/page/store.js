// Keeps the state's records in the browser's database, and the same in every tab. A change shows at once,
// and is stored only if the records that it replaces are still the stored ones, so a stale tab overwrites nothing.
import { state, update, watch, withEntry } from "./state.js";

// Version 1 had the first two. Their records are unchanged, but have no stamp.
const STORES = ["actions", "clips", "timelines", "files", "models"];
const MOST_UNDOS = 200;
const OUTDATED = "That has changed since, perhaps in another tab, so it was left as it is now.";
const BLOCKED = "Close or reload this page's other tabs: they hold your recordings open.";

let lastId = 0;
// Ids are in order of time, and differ between tabs.
export const newId = () => (lastId = Math.max(lastId + 0.001, Date.now() + Math.random()));
const stampOf = (record) => (record ? record.stamp ?? 0 : null);

const finished = (request) => new Promise((resolve, reject) => {
  request.onsuccess = request.oncomplete = () => resolve(request.result);
  request["onabort" in request ? "onabort" : "onerror"] = () =>
    reject(new Error(request.error ? `This browser cannot keep your work: ${request.error.message || "its storage is full."}` : OUTDATED));
});

const database = (async () => {
  const request = indexedDB.open("actionrec", 2);
  request.onblocked = () => update({ problem: BLOCKED });
  request.onupgradeneeded = () => {
    for (const name of STORES) if (!request.result.objectStoreNames.contains(name)) request.result.createObjectStore(name, { keyPath: "id" });
  };
  const opened = await finished(request);
  opened.onversionchange = () => opened.close();
  if (state.problem === BLOCKED) update({ problem: "" });
  return opened;
})();

let changes = 0;
export async function load() {
  const before = changes, opened = await database, transaction = opened.transaction(STORES);
  const all = await Promise.all(STORES.map((name) => finished(transaction.objectStore(name).getAll())));
  if (changes !== before) return load(); // what was read lacks this tab's latest change
  STORES.forEach((name, i) => {
    // A record that has not changed stays the same object, so that no work on it starts again.
    const known = (record) => (stampOf(state[name].get(record.id)) === stampOf(record) ? state[name].get(record.id) : record);
    update({ [name]: new Map(all[i].map((record) => [record.id, known(record)])) });
  });
}

const otherTabs = new BroadcastChannel("actionrec");
otherTabs.onmessage = load;
// A tab that was frozen, or left for another page, has missed those messages.
document.addEventListener("visibilitychange", () => document.hidden || load());
addEventListener("beforeunload", (event) => state.saving && event.preventDefault());
// A browser that runs short of room may otherwise clear a site's data unasked.
watch(() => [state.clips.size + state.timelines.size > 0], (hasWork) => hasWork && navigator.storage?.persist());

async function apply(steps) {
  changes++;
  update({ saving: state.saving + 1 });
  try {
    if (steps.some(({ name, id, before }) => stampOf(state[name].get(id)) !== stampOf(before))) throw new Error(OUTDATED);
    for (const { name, id, after } of steps) update({ [name]: withEntry(state[name], id, after) });
    const transaction = (await database).transaction(steps.map(({ name }) => name), "readwrite");
    for (const { name, id, before, after } of steps) {
      const store = transaction.objectStore(name);
      store.get(id).onsuccess = ({ target }) => {
        if (stampOf(target.result) !== stampOf(before)) transaction.abort();
        else if (after) store.put(after);
        else store.delete(id);
      };
    }
    await finished(transaction);
    otherTabs.postMessage("changed");
  } catch (error) {
    const happened = (entry) => entry.steps !== steps;
    update({ notice: null, done: state.done.filter(happened), undone: state.undone.filter(happened) });
    await load();
    throw error;
  } finally {
    update({ saving: state.saving - 1 });
  }
}

// Each edit is [store, id, record], with no record to delete one. With a text to say what it did, it can be undone.
// An edit of the open video's timeline speaks for itself, and says so with quietIn.
export function change(edits, text, quietIn) {
  const steps = edits.map(([name, id, record]) => ({ name, id, before: state[name].get(id), after: record && { ...record, id, stamp: newId() } }));
  if (text) update({ done: [...state.done.slice(1 - MOST_UNDOS), { steps, text, quietIn }], undone: [], notice: quietIn ? null : { text, undoable: true } });
  return apply(steps);
}

async function reverse(from, to, verb) {
  const last = state[from].at(-1);
  if (!last) return;
  const steps = last.steps.map((step) => ({ ...step, before: step.after, after: step.before }));
  const notice = last.quietIn === state.open ? null : { text: `${verb}: ${last.text}` };
  update({ [from]: state[from].slice(0, -1), [to]: [...state[to], { ...last, steps }], notice });
  await apply(steps);
}

export const undo = () => reverse("done", "undone", "Undone");
export const redo = () => reverse("undone", "done", "Redone");

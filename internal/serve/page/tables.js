// Imports and exports the table that `train --recordings` reads. The server reads and writes it, so the two never differ.
import { post, upload } from "./api.js";
import { $, count, enable, save } from "./dom.js";
import { events } from "./editor.js";
import { reported, state, watch } from "./state.js";
import { change } from "./store.js";
import { current, isNamed, keepFile, videos } from "./videos.js";

const repeated = (names) => {
  const seen = new Set();
  return names.find((name) => seen.size === seen.add(name).size);
};

export async function importTable(file) {
  const { recordings, notes } = await (await upload("/app/events", "?", { name: file.name, file })).json();
  const names = recordings.map(({ path }) => path.split(/[\\/]/).at(-1)), twice = repeated(names);
  if (twice) throw new Error(`${file.name}: it has two videos called ${twice}, and a browser cannot tell their folders apart. Rename one.`);
  const edits = recordings.map(({ path, group, events }, i) => {
    const name = names[i], [video, other] = videos().filter((candidate) => isNamed(candidate.name, name));
    if (other) throw new Error(`${file.name}: two of the open videos are called ${name}. Remove one from the list.`);
    const timeline = { name, path, group, duration: video?.timeline?.duration, awaitsVideo: !video || video.timeline?.awaitsVideo };
    return ["timelines", video?.id ?? `table ${name}`, { ...timeline, events: events.map((event) => ({ ...event, end: event.end || Infinity })) }];
  });
  const total = recordings.reduce((sum, recording) => sum + recording.events.length, 0);
  const saved = change(edits, [`Imported ${count(total, "event")} of ${count(edits.length, "video")}.`, ...(notes ?? [])].join(" "));
  await Promise.all([saved, ...edits.map(([, id]) => keepFile(id))]);
}

export const recordingOf = ({ name, timeline }) => ({ path: timeline.path ?? name, group: timeline.group, events: timeline.events });

async function exportTable(name, recordings) {
  const twice = repeated(recordings.map(({ path }) => path));
  if (twice) throw new Error(`Two videos are called ${twice}, so one table cannot hold both. Open each, and export its timeline.`);
  save(name, await (await post("/app/events.csv", JSON.stringify(recordings))).blob());
}

$("import").onclick = () => $("file").click();
$("export").onclick = reported(() => {
  const { name, timeline } = current();
  return exportTable(`${name.replace(/\.[^.]*$/, "")}.csv`, [recordingOf({ name, timeline: { ...timeline, events: events() } })]);
});
$("save-events").onclick = reported(() => exportTable("events.csv", videos().filter((video) => video.timeline).map(recordingOf)));
watch(() => [state.timelines.size], (size) => enable($("save-events"), size));

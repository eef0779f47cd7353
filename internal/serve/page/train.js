// Trains, only when asked, on the clips and the annotated videos, and keeps the model itself.
import { checkSize, messages, patiently, post, request } from "./api.js";
import { keepModel } from "./choices.js";
import { $, UNKNOWN, count, enable, percent, save, setText, styled } from "./dom.js";
import { derived, reported, state, update, watch } from "./state.js";
import { recordingOf } from "./tables.js";
import { IDLE, rows } from "./teach.js";
import { videos } from "./videos.js";

const LEAST_CLIPS = 2;
const stages = { features: "Watching the videos", training: "Training" };

// Says what a model would learn from now. A model keeps its own, and so is known to be outdated in any tab, and after a reload.
const lesson = derived(() => [rows(), state.timelines], (all, timelines) => JSON.stringify([
  all.flatMap(({ name, clips }) => clips.map(({ id }) => `${id} ${name}`)).sort(), [...timelines.values()].map(({ stamp }) => stamp).sort(),
]));

function checkActions(alone) {
  const used = rows().filter(({ id, name, clips }) => clips.length || (alone && (name || id === IDLE))), taken = new Set([UNKNOWN]);
  if (alone && used.length < 3) throw new Error("Name and record at least two actions, or edit a video's timeline.");
  for (const { id, name, title, clips } of used) {
    if (!name) throw new Error(`Give ${title} a name.`);
    if (id !== IDLE && taken.has(name.toLowerCase())) throw new Error(`The name "${name}" is taken. Choose another.`);
    if (alone && clips.length < LEAST_CLIPS) throw new Error(`"${name}" needs at least two clips.`);
    taken.add(name.toLowerCase());
  }
}

// A clip's field is its label. An annotated video's is "recording", and its events follow in one table.
function form() {
  const annotated = videos().filter((video) => video.timeline), absent = annotated.find((video) => !video.file), body = new FormData();
  if (absent) throw new Error(`Open ${absent.name}, or remove it from the list: its events are here, but not its video.`);
  checkActions(!annotated.length);
  for (const { id, name, clips } of rows()) {
    clips.forEach((clip, i) => body.append(`clip ${encodeURIComponent(id === IDLE ? UNKNOWN : name)}`, clip.video, clip.name ?? `Clip ${i + 1} of ${name}`));
  }
  for (const { name, file } of annotated) body.append("recording", file, name);
  if (annotated.length) body.append("events", new Blob([JSON.stringify(annotated.map(recordingOf))]));
  return body;
}

$("train").onclick = $("train-here").onclick = reported(() => {
  update({ tab: "taught", notice: null });
  update({ training: { body: form(), lesson: lesson() } });
});
$("stop-training").onclick = () => (update({ training: null }), $("train").focus());

watch(() => [state.training], async (training, signal) => {
  update({ progress: null });
  if (!training) return;
  try {
    await checkSize("The videos together", [...training.body.values()].reduce((sum, { size }) => sum + size, 0), signal);
    await patiently(async () => {
      for await (const message of messages(await post("/app/train", training.body, signal), "trained")) {
        signal.throwIfAborted();
        if (message.kind === "progress") {
          update({ progress: message });
          continue;
        }
        const file = new File([await (await request(`/app/model?use=${message.id}`, { signal })).blob()], "taught.model");
        await keepModel("taught", { name: "the taught model", file, lesson: training.lesson, report: message.report }, message.id);
      }
    });
  } catch (error) {
    if (!signal.aborted) update({ problem: error.message });
  }
  if (!signal.aborted) update({ training: null });
});

$("download").onclick = () => save("taught.model", state.models.get("taught").file);

watch(() => [state.training, state.progress, state.models.get("taught"), lesson(), state.timelines.size], (training, progress, model, now, annotated) => {
  const status = () => {
    if (training) return progress ? `${stages[progress.stage] ?? "Training"}… ${percent(progress.share)}` : "Training…";
    if (!model) return "";
    return model.lesson === now ? `Trained. ${model.report}` : "The model is from before your latest changes. Press Train to take them in.";
  };
  setText($("taught-status"), status());
  setText($("annotated"), annotated ? `It also learns from the timelines of ${count(annotated, "video")}, which need no clips.` : "Or edit a video's timeline, and train on that.");
  styled($("training-bar"), { "--share": percent(progress?.share ?? 0) }).hidden = $("stop-training").hidden = !training;
  $("download").hidden = !model;
  enable($("train"), !training);
  enable($("train-here"), !training && annotated);
});

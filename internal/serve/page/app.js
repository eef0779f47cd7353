// Starts the page, takes the files that it is given, and shows what has gone wrong or can be undone.
import { openModel } from "./choices.js";
import { $, make, onFiles, percent, setText, showList, styled } from "./dom.js";
import "./now.js";
import { reported, state, update, watch } from "./state.js";
import { load, redo, undo } from "./store.js";
import { importTable } from "./tables.js";
import { addFiles } from "./teach.js";
import "./timeline.js";
import "./train.js";
import { openVideos, tryAgain } from "./videos.js";

const isModel = ({ name }) => /\.model$/i.test(name), isTable = ({ name }) => /\.(csv|tsv|json|txt)$/i.test(name);

// A model goes first, so that it labels the videos that came with it, and a table last, so that it finds them.
const takeFiles = reported(async (files, action) => {
  const others = files.filter((file) => !isModel(file) && !isTable(file)), faults = [];
  const steps = [
    ...files.filter(isModel).map((file) => () => openModel(file)),
    () => (action ? addFiles(action, others) : openVideos(others)),
    ...files.filter(isTable).map((file) => () => importTable(file)),
  ];
  for (const step of steps) await step().catch((error) => faults.push(error.message));
  if (faults.length) throw new Error(faults.join("\n"));
});

$("open").onclick = $("drop").onclick = () => $("file").click();
onFiles($("file"), takeFiles);

// Nothing that takes the pointer may appear during a drag: the browser would take it for leaving, and lose the drop.
for (const name of ["dragenter", "dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const action = event.target.closest?.("#actions > li")?.action, over = name === "drop" || (name === "dragleave" && !event.relatedTarget);
    if (over || name !== "dragleave") update({ dragging: over ? null : action ?? "page" });
    if (name === "drop") takeFiles([...event.dataTransfer.files], action);
  });
}
addEventListener("dragstart", (event) => event.target.tagName === "IMG" && event.preventDefault()); // a picture would arrive as a file
watch(() => [state.dragging], (target) => document.body.classList.toggle("dragging", target === "page"));

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase(), command = key === "y" || (key === "z" && event.shiftKey) ? redo : key === "z" && undo;
  if (!command || !(event.ctrlKey || event.metaKey) || event.target.matches("input:not([type=range])")) return;
  event.preventDefault();
  reported(command)();
});

// A fault of work that is still wanted shows for as long as it holds.
const fault = () => (state.live ? state.live.error : state.analysis?.error ?? state.prepared?.error);
$("retry").onclick = tryAgain;
$("dismiss").onclick = () => update({ problem: "" });
watch(() => [state.problem, fault()], (problem, lasting) => {
  setText($("problem"), problem || lasting || "");
  $("alert").hidden = !problem && !lasting;
  $("retry").hidden = Boolean(problem);
  $("dismiss").hidden = !problem;
});

$("undo-notice").onclick = reported(undo);
$("close-notice").onclick = () => update({ notice: null });
watch(() => [state.notice], (notice) => {
  setText($("notice-text"), notice?.text ?? "");
  $("notice").hidden = !notice;
  $("undo-notice").hidden = !notice?.undoable;
});

watch(() => [state.downloads], (all) => showList($("downloads"), all, () => make("li", {}, make("span"), make("i", { className: "bar" })), (row, { name, done, size }) => {
  const megabytes = (bytes) => Math.round(bytes / 1e6);
  setText(row.firstChild, `Downloading ${name}, once: ${megabytes(done)}${size > 0 ? ` of ${megabytes(size)}` : ""} MB`);
  styled(row.lastChild, { "--share": percent(Math.max(done / size, 0)) });
}));

watch(() => [state.loaded, state.saving > 0], (loaded, saving) => {
  document.body.toggleAttribute("data-ready", loaded);
  document.body.toggleAttribute("data-saving", saving);
});

// Videos can be analysed even where nothing can be kept.
await load().catch((error) => update({ problem: error.message }));
update({ loaded: true });

// What to recognise with: the server's model or a dropped one, typed labels, or the taught model.
import { holdsAs, patiently, prepare, upload } from "./api.js";
import { $, make, setText } from "./dom.js";
import { derived, reported, state, update, watch } from "./state.js";
import { change } from "./store.js";

const USUAL = { key: "usual", name: "the server's model" };
const ofModel = (model) => model && { key: `model ${model.stamp}`, name: model.name, path: `/app/model?name=${encodeURIComponent(model.name)}`, body: model.file };
const dropped = derived(() => [state.models.get("dropped")], ofModel), taught = derived(() => [state.models.get("taught")], ofModel);
const typed = derived(() => [state.labels], (labels) => labels && { key: `labels ${labels}`, name: "your labels", path: "/app/labels", body: labels });

// A tab with no choice of its own leaves the first tab's in use.
export const choice = () => state.loaded && ((state.tab === "typed" && typed()) || (state.tab === "taught" && taught()) || dropped() || USUAL);

// Keeps a model that the server holds as serverId.
export function keepModel(id, model, serverId) {
  const kept = change([["models", id, model]]);
  holdsAs(ofModel(state.models.get(id)).key, serverId);
  return kept;
}

export async function openModel(file) {
  const { id } = await (await patiently(() => upload("/app/model", "?", { name: file.name, file }))).json();
  update({ tab: "usual" });
  // A copy, since training may write the file again.
  await keepModel("dropped", { name: file.name, file: new File([await file.arrayBuffer()], file.name) }, id);
}

watch(() => [choice(), state.attempt], async (chosen, _, signal) => {
  update({ prepared: null });
  if (!chosen) return;
  const prepared = await prepare(chosen, signal).catch((error) => ({ error: error.message }));
  if (!signal.aborted) update({ prepared: { ...prepared, key: chosen.key } });
});

// Returns the choice once the server has taken or refused it, so that it is sent only once.
export const settledChoice = () => (state.prepared && state.prepared.key === choice().key ? choice() : null);

const tabs = [...document.querySelectorAll("[role=tab]")], panelOf = (tab) => tab.getAttribute("aria-controls");
tabs.forEach((button, place) => {
  button.onclick = () => update({ tab: panelOf(button) });
  button.onkeydown = ({ key }) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    const next = tabs.at((place + (key === "ArrowLeft" ? -1 : 1)) % tabs.length);
    next.focus();
    next.click();
  };
});
watch(() => [state.tab], (chosen) => {
  for (const tab of tabs) {
    const selected = panelOf(tab) === chosen;
    Object.assign(tab, { ariaSelected: selected, tabIndex: selected ? 0 : -1 });
    $(panelOf(tab)).hidden = !selected;
  }
});

$("forget-model").onclick = reported(() => change([["models", "dropped"]], `Closed ${dropped().name}.`));
watch(() => [dropped(), state.tab === "usual" && state.prepared?.classes], (model, classes) => {
  $("forget-model").hidden = !model;
  setText($("model-hint"), model ? `${model.name} knows these actions.` : "The server's model knows these actions. Drop a .model file to use your own.");
  $("classes").replaceChildren(...(classes || []).map((name) => make("li", { title: name }, name)));
});

const field = $("labels");
field.oninput = () => update({ typing: field.value, labels: field.value.trim() && state.labels });
// A browser would join pasted lines with spaces, which makes one label of them all.
field.onpaste = (event) => {
  const text = event.clipboardData.getData("text").trim();
  if (!/[\r\n]/.test(text)) return;
  event.preventDefault();
  field.setRangeText(text.replace(/,?\s*[\r\n]\s*/g, ", "), field.selectionStart, field.selectionEnd, "end");
  field.oninput();
};
$("typed").onsubmit = (event) => {
  event.preventDefault();
  update({ labels: field.value.trim(), problem: "", attempt: state.attempt + Boolean(state.prepared?.error) });
};
watch(() => [state.typing, state.labels, state.prepared], (typing, labels, prepared) => {
  if (field.value !== typing) field.value = typing;
  const status = () => {
    if (typing.trim() !== labels) return labels ? "Press Rank to take in the change." : "";
    if (!labels || prepared?.error) return "";
    return prepared ? `Ranking these ${prepared.classes.length} labels.` : "Preparing…";
  };
  setText($("typed-status"), status());
});

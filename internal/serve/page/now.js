// Shows the answer at the playhead or from the camera, and the whole video's evidence.
import { choice } from "./choices.js";
import { $, UNKNOWN, colourOf, jpeg, make, percent, setText, showList, styled } from "./dom.js";
import { hasTimeline, segments } from "./editor.js";
import { placeAt } from "./events.js";
import { seek } from "./player.js";
import { state, watch } from "./state.js";
import { current, isSecondOpinion } from "./videos.js";

const SAMPLE = 0.2; // seconds
const doubts = { still: "Nothing is moving.", unfamiliar: "It looks like none of these.", brief: "None of these leads for long enough." };

// What has not been analysed has no answer, however close to one it is.
function atPlayhead(list) {
  if (state.stream) return state.live?.moment;
  const all = state.analysis?.[list];
  return all && state.time <= state.analysis.reached + SAMPLE ? all[placeAt(all, state.time + SAMPLE / 2, (item) => item.time)] : undefined;
}

// The timeline's label is steadier than one window's.
const label = () => (hasTimeline() ? segments()[placeAt(segments(), state.time + 0.001)]?.label : atPlayhead("moments")?.label);

function note() {
  const found = state.analysis?.segments;
  if (current()?.timeline) return "your label";
  return isSecondOpinion(found ? found[placeAt(found, state.time + 0.001)] : atPlayhead("moments")) && label() !== UNKNOWN ? "second opinion" : "";
}

watch(() => [label(), note()], (text, whose) => {
  setText(styled($("caption"), { "--colour": colourOf(text ?? UNKNOWN) }), text ?? "");
  $("caption").dataset.note = whose;
});

function whyNoAnswer() {
  if (!current()) return state.stream ? "" : "The best labels show here as the video plays.";
  return state.analysis?.error ? "This part was not analysed." : "This part has not been analysed yet.";
}

// The model's timeline overrules a single window, both ways.
function doubtAtPlayhead() {
  const moment = atPlayhead("moments");
  if (current()?.timeline) return doubts[moment?.doubt];
  return label() === UNKNOWN && moment ? doubts[moment.doubt] ?? (moment.label === UNKNOWN ? undefined : doubts.brief) : undefined;
}

watch(() => [atPlayhead("moments"), doubtAtPlayhead(), whyNoAnswer()], (moment, doubt, why) => {
  setText($("doubt"), moment ? doubt ?? "" : why);
  $("ranking").classList.toggle("doubted", Boolean(doubt));
  // Rows are kept, so that their bars glide.
  showList($("ranking"), moment?.top ?? [], () => make("li", {}, make("span"), make("b"), make("i", { className: "bar" })), (row, guess) => {
    const [name, figure, bar] = row.children;
    setText(name, guess.label);
    setText(figure, percent(guess.probability));
    styled(bar, { "--share": percent(guess.probability), "--colour": colourOf(guess.label) });
  });
});

watch(() => [choice().name, isSecondOpinion(atPlayhead("moments"))], (name, second) => {
  setText($("by"), second ? "Second opinion, by X-CLIP" : name ? `By ${name}` : "");
  $("by").classList.toggle("second", second);
});

watch(() => [atPlayhead("pictures"), state.flipping], (picture, flipping) => {
  $("flow-figure").hidden = !picture?.flow;
  $("flipbook").hidden = !flipping || !picture?.frame;
  if (picture?.flow) $("flow").src = jpeg(picture.flow);
  if (!$("flipbook").hidden) $("flipbook").src = jpeg(picture.frame);
});

// The server's own frames, which show where the browser cannot play, have the box drawn on them.
watch(() => [!state.flipping && atPlayhead("moments")], (moment) => {
  const { box, picture } = moment || {};
  $("boxes").toggleAttribute("hidden", !box);
  if (!box) return;
  $("boxes").setAttribute("viewBox", picture.join(" "));
  ["x", "y", "width", "height"].forEach((name, i) => $("box").setAttribute(name, box[i]));
});

function status() {
  const { analysis, live } = state, name = current()?.name;
  if (live || !name) return live?.status ?? "";
  if (analysis?.segments || analysis?.error) return name;
  return analysis?.reached > 0 ? `Reading ${percent(analysis.reached / analysis.duration)} of ${name}…` : `Reading ${name}…`;
}
watch(() => [status()], (text) => setText($("status"), text));

watch(() => [state.analysis?.answer, state.analysis?.evidence], (answer, evidence) => {
  $("evidence-card").hidden = !answer;
  if (!answer) return;
  const [best] = answer.top, scores = evidence.map((e) => e.score), lowest = Math.min(...scores), range = Math.max(...scores) - lowest || 1;
  const verdict = answer.doubt ? `${UNKNOWN}. Nearest: ${best.label}` : `${best.label} ${percent(best.probability)}`;
  setText($("verdict"), `Whole video: ${verdict}${isSecondOpinion(answer) ? ", a second opinion" : ""}`);
  $("evidence").replaceChildren(...evidence.map(({ time, score, frame, flow }) => make("button",
    { onclick: () => seek(time), title: `Score ${score.toFixed(2)} at ${time.toFixed(1)} s` },
    ...[frame, flow].filter(Boolean).map((picture) => make("img", { src: jpeg(picture), alt: "" })),
    styled(make("i", { className: "bar" }), { "--share": percent((score - lowest) / range) }),
    `${time.toFixed(1)} s · ${score.toFixed(1)}`)));
});

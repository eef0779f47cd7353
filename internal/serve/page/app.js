import { Choice, request } from "./api.js";
import { Camera } from "./camera.js";
import { $, make, reported, showProblem, whileBusy } from "./dom.js";
import { keepPastedLinesApart } from "./labels.js";
import { showFlow, showStatus } from "./now.js";
import { setUpTeaching } from "./teach.js";
import { Video } from "./video.js";

// Each tab has its choice. One with none yet leaves the server's own in use.
const choices = { usual: new Choice() };
let tab = "usual", source, inUse;

async function recognise() {
  const choice = choices[tab] ?? choices.usual;
  if (!source || choice === inUse) return;
  inUse = choice;
  try {
    await source.use(choice);
  } catch (error) {
    if (inUse === choice && error.name !== "AbortError") inUse = null; // so that its tab tries again
    throw error;
  }
}

// The old source must let go of the video element before the new one takes it.
function setSource(create) {
  source?.close();
  source = create?.();
  inUse = null;
  document.body.dataset.source = source?.name ?? "none";
  $("camera").textContent = source instanceof Camera ? "Stop camera" : "Start camera";
  showStatus("");
  showFlow(null);
  return recognise();
}

const openVideo = reported((file) => file && setSource(() => new Video(file)));

async function runningCamera() {
  if (!(source instanceof Camera)) {
    const camera = await Camera.open(() => {
      setSource(null);
      showProblem("The camera was unplugged, or its permission was withdrawn.");
    });
    // Clips can be recorded even while the server cannot answer.
    await setSource(() => camera).catch((error) => showProblem(error.message));
  }
  return source;
}

$("open").onclick = $("drop").onclick = () => $("file").click();
$("file").onchange = ({ target }) => {
  openVideo(target.files[0]);
  target.value = ""; // so that the same file can be chosen again
};
$("camera").onclick = reported(() => whileBusy([$("camera")], () => (source instanceof Camera ? setSource(null) : runningCamera())));
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name === "drop") openVideo(event.dataTransfer.files[0]);
  });
}

const tabs = [...document.querySelectorAll("[role=tab]")];
tabs.forEach((button, place) => {
  button.onclick = reported(() => {
    for (const other of tabs) {
      Object.assign(other, { ariaSelected: other === button, tabIndex: other === button ? 0 : -1 });
      $(other.getAttribute("aria-controls")).hidden = other !== button;
    }
    tab = button.getAttribute("aria-controls");
    return recognise();
  });
  button.onkeydown = ({ key }) => {
    const next = tabs.at((place + { ArrowLeft: -1, ArrowRight: 1 }[key]) % tabs.length);
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    next.focus();
    next.click();
  };
});

keepPastedLinesApart($("labels"));
$("typed").onsubmit = reported(async (event) => {
  event.preventDefault();
  const labels = $("labels").value;
  const send = async () => (await (await request("/app/labels", { method: "POST", body: labels })).json()).id;
  await whileBusy([$("rank")], async () => {
    $("typed-status").textContent = "Preparing…";
    choices.typed = new Choice(await send().finally(() => ($("typed-status").textContent = "")), send);
    if (!source) $("typed-status").textContent = "Ready. Open a video, or start the camera.";
  });
  await recognise();
});

await reported(async () => {
  const { classes } = await choices.usual.ready();
  $("classes").append(...classes.map((name) => make("li", {}, name)));
  await setUpTeaching({
    camera: runningCamera,
    async onModel(model, isNew) {
      choices.taught = model;
      if (isNew && !source) await runningCamera();
      reported(recognise)();
    },
  });
})();
document.body.dataset.ready = "";

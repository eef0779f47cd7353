import { lines, request } from "./api.js";
import { $, UNKNOWN, clock, colourOf, jpeg, make, percent, setText, styled } from "./dom.js";
import { showFlow, showMoment, showStatus } from "./now.js";
import { Player } from "./player.js";

const SAMPLE = 0.2; // seconds

// Returns the last of some moments that has begun, or else the first.
function at(moments, time) {
  let low = 0, high = moments.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (moments[middle].time - SAMPLE / 2 <= time) low = middle;
    else high = middle - 1;
  }
  return moments[low];
}

// A file as the page's source.
export class Video {
  name = "video";
  #file; #player; #work; #frame; #shown; #pictured;
  #moments = []; #pictures = []; #segments = [];

  constructor(file) {
    this.#file = file;
    this.#player = new Player(file);
    $("play").onclick = () => this.#player.toggle();
    $("scrubber").oninput = () => (this.#player.time = $("scrubber").valueAsNumber);
    $("timeline").onclick = (event) => {
      const box = $("timeline").getBoundingClientRect();
      if (event.detail > 0) this.#player.time = (this.#player.duration * (event.clientX - box.left)) / box.width;
    };
    this.#draw();
  }

  async use(choice) {
    this.#reset();
    const { signal } = (this.#work = new AbortController());
    showStatus(`Reading ${this.#file.name}…`);
    try {
      const { maxUpload } = await choice.ready();
      if (this.#file.size > maxUpload) throw new Error(`${this.#file.name}: larger than the limit of ${maxUpload / 2 ** 20} MB`);
      const address = `/app/analyse${choice.query}&name=${encodeURIComponent(this.#file.name)}`;
      const evidence = [];
      for await (const message of lines(await request(address, { method: "POST", body: this.#file, signal }))) {
        if (!signal.aborted) this.#take(message, evidence);
      }
    } finally {
      if (!signal.aborted) showStatus(this.#file.name);
    }
  }

  #take(message, evidence) {
    switch (message.kind) {
      case "error":
        throw new Error(message.error);
      case "answer": {
        const [{ label, probability }] = message.top;
        setText($("verdict"), message.doubt ? `Whole video: ${UNKNOWN}. Nearest: ${label}` : `Whole video: ${label} ${percent(probability)}`);
        break;
      }
      case "evidence":
        evidence.push(message);
        break;
      case "moment":
        $("scrubber").max = this.#player.duration = message.end;
        this.#moments.push(message);
        if (message.frame) this.#pictures.push(message);
        styled($("timeline"), { "--done": percent(message.time / message.end) });
        break;
      case "segments":
        this.#showEvidence(evidence);
        this.#segments = message.segments;
        this.#showSegments();
    }
  }

  #showEvidence(evidence) {
    const scores = evidence.map((e) => e.score), lowest = Math.min(...scores), range = Math.max(...scores) - lowest || 1;
    $("evidence").replaceChildren(...evidence.map(({ time, score, frame, flow }) => make("button",
      { onclick: () => (this.#player.time = time), title: `Score ${score.toFixed(2)} at ${time.toFixed(1)} s` },
      make("img", { src: jpeg(frame), alt: "" }), make("img", { src: jpeg(flow), alt: "" }),
      styled(make("i", { className: "bar" }), { "--share": percent((score - lowest) / range) }),
      `${time.toFixed(1)} s · ${score.toFixed(1)}`)));
    $("evidence-card").hidden = false;
  }

  #showSegments() {
    const place = (seconds) => `${(100 * seconds) / this.#player.duration}%`;
    $("timeline").replaceChildren(...this.#segments.map(({ start, end, label, probability }) => {
      const title = `${label} ${percent(probability)}, ${clock(start)} to ${clock(end)}`;
      const button = make("button", { title, className: label === UNKNOWN ? "unknown" : "", onclick: () => (this.#player.time = start) }, label);
      return styled(button, { left: place(start), width: place(end - start), "--colour": colourOf(label) });
    }));
    this.#shown = null;
  }

  #draw = () => {
    this.#frame = requestAnimationFrame(this.#draw);
    const { time, duration, paused, flipping } = this.#player;
    $("play").ariaLabel = paused ? "Play" : "Pause";
    $("scrubber").value = time;
    setText($("clock"), `${clock(time)} / ${clock(duration)}`);
    styled($("timeline"), { "--at": `${Math.min((100 * time) / duration, 100) || 0}%` });

    const moment = at(this.#moments, time), picture = at(this.#pictures, time);
    // The timeline's label is steadier than one window's.
    const label = this.#segments.findLast((segment) => segment.start <= time)?.label ?? moment?.label;
    if (moment && (moment !== this.#shown?.moment || label !== this.#shown.label)) {
      showMoment({ ...moment, label, doubt: label === UNKNOWN ? moment.doubt : undefined });
      this.#shown = { moment, label };
    }
    if (picture && picture !== this.#pictured) {
      showFlow(picture.flow);
      $("flipbook").src = jpeg(picture.frame);
      this.#pictured = picture;
    }
    $("flipbook").hidden = !flipping || !picture;
  };

  #reset() {
    this.#work?.abort();
    this.#moments = [];
    this.#pictures = [];
    this.#segments = [];
    styled($("timeline"), { "--done": "0%" }).replaceChildren();
    $("evidence-card").hidden = $("flipbook").hidden = true;
    showMoment(null);
  }

  close() {
    this.#reset();
    cancelAnimationFrame(this.#frame);
    this.#player.close();
  }
}

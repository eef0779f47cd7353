export const $ = (id) => document.getElementById(id);

// Strings become text nodes, so that no label or file name is ever read as markup.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

// A screen reader repeats a live region whenever it is written to.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Makes a parent's children show some items. An item keeps its element, and so the focus, while its id stays. Without ids, places do.
export function showList(parent, items, create, refresh) {
  const keys = items.map((item, place) => item.id ?? place), wanted = new Set(keys), kept = new Map();
  for (const child of [...parent.children]) {
    if (wanted.has(child.key)) kept.set(child.key, child);
    else child.remove();
  }
  let next = parent.firstElementChild;
  items.forEach((item, place) => {
    const child = kept.get(keys[place]) ?? Object.assign(create(item), { key: keys[place] });
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
    refresh(child, item, place);
  });
}

// A disabled button would lose the keyboard's focus.
export const enable = (button, enabled) => (button.ariaDisabled = enabled ? null : "true");
addEventListener("click", (event) => event.target.closest('[aria-disabled="true"]') && event.stopPropagation(), true);

// The second half of a double click would land on whatever has moved into the place of a deleted thing.
export const singleClick = (handle) => (event) => event.detail > 1 || handle();

export function save(name, content) {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function onFiles(input, take) {
  input.onchange = () => {
    const files = [...input.files];
    input.value = ""; // so that the same file can be chosen again
    take(files);
  };
}

export const UNKNOWN = "unknown";

const hues = new Map();
export function colourOf(label) {
  if (label === UNKNOWN) return "var(--dim)";
  // Steps of the golden angle keep the labels that are met first far apart.
  if (!hues.has(label)) hues.set(label, 165 + 137.5 * hues.size);
  return `oklch(0.82 0.14 ${hues.get(label) % 360})`;
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const jpeg = (base64) => `data:image/jpeg;base64,${base64}`;
export const tidy = (name) => name.normalize().trim().replace(/\s+/g, " ");

export function clock(seconds) {
  const [h, m, s] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor), two = (n) => String(n).padStart(2, "0");
  return h ? `${h}:${two(m)}:${two(s)}` : `${m}:${two(s)}`;
}

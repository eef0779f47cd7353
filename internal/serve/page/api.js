import { pause, state, update, watch } from "./state.js";

const UNREACHABLE = "The server cannot be reached. Is `actionrec serve` still running?";

export async function request(path, options) {
  const response = await fetch(path, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `The server answered with status ${response.status}.` })); // a proxy's page
  const message = response.status === 401 ? "The server was restarted. Reload the page to sign in again." : error;
  throw Object.assign(new Error(message), { status: response.status });
}

// A file that has gone from the disk fails a request just as a server that has gone does.
export const post = (path, body, signal) => request(path, { method: "POST", body, signal }).catch(async (error) => {
  for (const file of [body instanceof FormData ? [...body.values()] : body].flat().filter((part) => part instanceof File)) {
    await file.slice(0, 1).arrayBuffer().catch(() => {
      throw new Error(`${file.name} has been moved or changed since it was opened. Reload the page, or open it again.`);
    });
  }
  throw error;
});

// Yields the messages of a long answer, and fails unless it ends with one of the last kind.
export async function* messages(response, lastKind) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { done, value } = await reader.read().catch(() => ({ done: true }));
    if (done) throw new Error("The server's answer broke off. Is `actionrec serve` still running?");
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.kind === "error") throw new Error(message.error);
      yield message;
      if (message.kind === lastKind) return;
    }
  }
}

// Runs work that may have to wait for a network's weights.
export async function patiently(work) {
  update({ waiting: state.waiting + 1 });
  try {
    return await work();
  } finally {
    update({ waiting: state.waiting - 1 });
  }
}

watch(() => [state.waiting > 0], async (waiting, signal) => {
  update({ downloads: [] });
  while (waiting) {
    await pause(0.7, signal);
    // The work that waits tells of a server that fails.
    update({ downloads: await request("/app/downloads", { signal }).then((response) => response.json()).catch(() => []) });
  }
});

// A choice is what to recognise with: {key, name}, and unless it is the server's own, the path and the body that make it there.
const ids = new Map();
export const holdsAs = (key, id) => ids.set(key, id);

// Returns the choice's classes, and the query that names it. The server holds only the latest few, and is sent one again if need be.
export async function prepare({ key, path, body }, signal) {
  const about = async () => {
    const query = `?use=${ids.get(key) ?? ""}`;
    return { query, ...(await (await request(`/app/about${query}`, { signal })).json()) };
  };
  try {
    if (!path || ids.has(key)) return await about();
  } catch (error) {
    if (error.status !== 410) throw error;
  }
  await checkSize(body.name, body.size, signal);
  holdsAs(key, (await (await patiently(() => post(path, body, signal))).json()).id);
  return about();
}

// A browser that is refused in the middle of a large upload sees only a broken connection.
export async function checkSize(name, size, signal) {
  if (!(size > 2 ** 20)) return;
  const { maxUpload } = await (await request("/app/about", { signal })).json();
  if (size > maxUpload) throw Object.assign(new Error(`${name}: larger than the server's --max-upload of ${maxUpload / 2 ** 20} MB`), { status: 413 });
}

export async function upload(path, query, { name, file }, signal) {
  await checkSize(name, file.size, signal);
  return post(`${path}${query}&name=${encodeURIComponent(name)}`, file, signal);
}

// Tells a fault of the file from one that may pass.
export const isRefusal = (error) => error.status === 413 || error.status === 422;

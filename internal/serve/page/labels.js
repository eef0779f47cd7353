// Divides typed labels as `--labels` does: at commas, semicolons, bars and tabs, except inside quotes.
export function splitLabels(text) {
  const label = /\s*(?:"([^"]*)"|'([^']*)'|“([^”]*)”|([^,;|\t，；、､،]*)) *(?:[,;|\t，；、､،]|$)/g;
  const list = text.trim().replace(/^\[([^[\]]*)\]$/, "$1");
  return [...list.matchAll(label)].map((match) => match.slice(1).join("").trim()).filter(Boolean);
}

// A browser would join pasted lines with spaces, which makes one label of them all.
export function keepPastedLinesApart(input) {
  input.onpaste = (event) => {
    const text = event.clipboardData.getData("text").trim();
    if (!/[\r\n]/.test(text)) return;
    event.preventDefault();
    input.setRangeText(text.replace(/,?\s*[\r\n]\s*/g, ", "), input.selectionStart, input.selectionEnd, "end");
  };
}

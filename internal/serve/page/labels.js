// A browser would join pasted lines with spaces, which makes one label of them all.
export function keepPastedLinesApart(input) {
  input.onpaste = (event) => {
    const text = event.clipboardData.getData("text").trim();
    if (!/[\r\n]/.test(text)) return;
    event.preventDefault();
    input.setRangeText(text.replace(/,?\s*[\r\n]\s*/g, ", "), input.selectionStart, input.selectionEnd, "end");
  };
}

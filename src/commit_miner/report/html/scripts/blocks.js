// Unpacking the data that the exporter put in the page.

export function blocksOf(kind, condition = "") {
  return [...document.querySelectorAll(`script[data-kind="${kind}"]${condition}`)];
}

export function unpack(block) {
  const stream = new Response(fromBase64(block.textContent)).body;
  return new Response(stream.pipeThrough(new DecompressionStream("deflate")));
}

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

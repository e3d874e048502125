import { type Packed, unpack } from "../packing.js";
import type { PageData } from "../page-data.js";

function inflate(base64: string): Promise<Packed> {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"))).json();
}

export async function loadData(): Promise<PageData> {
  const { type, text } = document.getElementById("data") as HTMLScriptElement;
  return unpack(type === "application/gzip" ? await inflate(text) : JSON.parse(text)) as PageData;
}

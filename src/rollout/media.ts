// The images, sounds and files that go with a prompt.
import { jsonDigest } from "../digest.js";
import type { Message } from "./rollout.js";
import { asText } from "./tool-calls.js";

/** Where TRL, verl and datasets hold what a prompt's placeholders stand for, spelt as `columnKey` gives them. */
export const IMAGE_COLUMNS = ["images", "image", "imageurls", "imageurl", "imagepaths", "imagepath"];
export const OTHER_MEDIA_COLUMNS = ["video", "videos", "audios"];

/** The images, sounds and files of a message. One that was rewritten has only their digest. */
export function mediaOf(message: Message & { mediaDigest?: string; images?: unknown }): unknown[] {
  const { content, mediaDigest, images } = message;
  const parts = Array.isArray(content) ? content.filter(({ text }) => text == null) : [];
  // Ollama has them beside the text.
  return [parts, mediaDigest ?? [], images ?? []].flat();
}

export function mediaDigest(media: readonly unknown[]): string {
  // Arrow fills in the fields that a part lacks with nulls.
  return jsonDigest(JSON.parse(asText(media), (_, value) => value ?? undefined));
}

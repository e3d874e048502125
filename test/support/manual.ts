import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** The manual's pages in a clone or an installed package. */
export const pagesIn = (root: string) =>
  ["README.md", "CHANGELOG.md", "clients/python/README.md"]
    .concat(readdirSync(join(root, "docs")).map((name) => `docs/${name}`))
    .filter((page) => page.endsWith(".md"));

/** Every fenced example in one language, with the page and line where it starts. */
export const examplesIn = (root: string, language: string) =>
  pagesIn(root).flatMap((page) => {
    const text = readFileSync(join(root, page), "utf8");
    return [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map((match) => ({
      place: `${page}:${text.slice(0, match.index).split("\n").length}`,
      code: match[1],
    }));
  });

const anchorsOf = (file: string) =>
  [...readFileSync(file, "utf8").matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

/** Links to files or headings that are not there. */
export function brokenLinks(root: string) {
  return pagesIn(root).flatMap((page) => {
    const prose = readFileSync(join(root, page), "utf8")
      .replace(/^```.*?^```/gms, "")
      .replace(/`[^`\n]*`/g, "");
    return [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const file = path ? join(root, dirname(page), path) : join(root, page);
      return existsSync(file) && (!anchor || anchorsOf(file).includes(anchor)) ? [] : `${page} ${link}`;
    });
  });
}

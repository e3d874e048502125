import { type Browser, chromium } from "playwright-core";
import { findProgram } from "../support/programs.js";

export const chromiumPath = findProgram("chromium", "chromium-browser", "google-chrome");

/** The flags keep Chromium itself off the network. */
export function launchChromium(): Promise<Browser> {
  const off = ["gpu", "quic", "background-networking", "component-update", "sync"];
  return chromium.launch({
    executablePath: chromiumPath,
    args: ["--no-first-run", ...off.map((what) => `--disable-${what}`)],
  });
}

// Opens pages in headless Chromium, whose WebGPU runs on its own software driver.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { preview } from "vite";

export const root = resolve(import.meta.dirname, "../../..");
export const built = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "web");
export const pictures = join(built, "screenshots");
export const scratch = mkdtempSync(join(tmpdir(), "rockfall-web-"));
mkdirSync(pictures, { recursive: true });

const WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--disable-gpu-watchdog",
];
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: WEBGPU });
const servers = [];
after(async () => {
  await Promise.all([browser, ...servers].map((own) => own.close()));
  rmSync(scratch, { recursive: true });
});

/** Serves a folder on loopback, and returns its address. */
export async function serve(folder) {
  const server = await preview({
    configFile: false,
    logLevel: "silent",
    build: { outDir: folder },
    preview: { host: "127.0.0.1", port: 0 },
  });
  servers.push(server);
  return server.resolvedUrls.local[0];
}

/** The page's `problems` are its errors, and WebGPU's complaints, which come as warnings. */
export async function open(address, options = {}, script = undefined) {
  const page = await (await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options })).newPage();
  page.setDefaultTimeout(600_000);
  [page.problems, page.logs] = [[], []];
  page.on("pageerror", (error) => page.problems.push(error.message));
  page.on("console", (message) => {
    const isProblem =
      message.type() === "error" || (message.type() === "warning" && /While|WGSL|Invalid/.test(message.text()));
    (isProblem ? page.problems : page.logs).push(message.text());
  });
  if (script) await page.addInitScript(script);
  await page.goto(address);
  return page;
}

/** The last frame of a native run. */
export function native(...flags) {
  const trace = join(scratch, "trace.jsonl");
  rmSync(trace, { force: true });
  execFileSync(process.env.ROCKFALL_COMMAND, ["run", ...flags, "--backend", "cpu", "--trace", trace]);
  return JSON.parse(readFileSync(trace, "utf8").trim().split("\n").at(-1));
}

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { brotliCompressSync, gzipSync } from "node:zlib";

const built = resolve(import.meta.dirname, "../../..", process.env.CARGO_TARGET_DIR ?? "target", "web");

/** The files' bytes with Brotli and with gzip, each at its highest level. */
function sizesOf(t, paths) {
  const files = paths.map((path) => readFileSync(join(built, path)));
  files.forEach((bytes) => assert.ok(!bytes.includes(`${homedir()}/.`), "a folder of this machine is named"));
  const total = (pack) => files.reduce((sum, bytes) => sum + pack(bytes).length, 0);
  const sizes = {
    raw: total((bytes) => bytes),
    brotli: total(brotliCompressSync),
    gzip: total((bytes) => gzipSync(bytes, { level: 9 })),
  };
  t.diagnostic(JSON.stringify(sizes));
  return sizes;
}

test("the engine's wasm is under 1 MB", (t) => assert.ok(sizesOf(t, ["package/engine_bg.wasm"]).brotli < 1e6));

test("the full engine's wasm is under 2 MB", (t) => assert.ok(sizesOf(t, ["package/full_bg.wasm"]).brotli < 2e6));

test("the site is under 4 MB", (t) => {
  const paths = readdirSync(join(built, "site")).map((name) => join("site", name));
  assert.ok(sizesOf(t, paths).gzip < 4e6);
});

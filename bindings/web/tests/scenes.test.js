import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { built, open, pictures, serve } from "./browser.js";

test("every built-in scene starts in the site", async (t) => {
  const site = await serve(join(built, "site"));
  const page = await open(`${site}#scene=small&bodies=30`, { viewport: { width: 480, height: 400 } });
  await page.waitForSelector("option[value=small]", { state: "attached" });
  const names = await page.$$eval("option:not([hidden])", (options) => options.map((option) => option.value));
  assert.ok(names.length > 30);
  for (const name of names) {
    await t.test(name, async () => {
      await page.goto(`${site}#scene=${name}&bodies=30`);
      const hasEnded = (name) => {
        const own = document.querySelector("canvas").dataset;
        return (own.scene === name && Number(own.step) >= 3) || !document.querySelector("#notice").hidden;
      };
      await page.waitForFunction(hasEnded, name, { polling: 100 });
      await page.screenshot({ path: join(pictures, `scene-${name}.png`) });
      assert.deepEqual(
        [(await page.isVisible("#notice")) && (await page.textContent("#message")), page.problems],
        [false, []],
      );
    });
  }
});

// Drives Chromium. Reads one command a line as JSON from standard input; see browser.py.
import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const ON_CDN = /^https:\/\/cdn\.jsdelivr\.net\/npm\/((?:@babylonjs\/)?\w+)@([\d.]+)\/([\w./]+)$/;
const ALTERED = { "altered engine": "/babylon.js", "altered loader": "/glTFLoader.pure.js" };
const OUTSIDE = [-5, -5];
const FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"];
FLAGS.push("--host-resolver-rules=MAP * ~NOTFOUND");

/** Return the file of an installed package that a URL names, or undefined. */
function packaged(url) {
  const [, name, version, path] = url.match(ON_CDN) ?? [];
  const inPackage = (file) => new URL(`node_modules/${name}/${file}`, import.meta.url);
  if (!name || !existsSync(inPackage(path))) return undefined;
  const isInstalled = JSON.parse(readFileSync(inPackage("package.json"))).version === version;
  return isInstalled ? readFileSync(inPackage(path)) : undefined;
}

/** Runs in the page before its own scripts. It holds frames back, and defines `harness`. */
function installHarness(fault) {
  if (fault === "no WebGL") HTMLCanvasElement.prototype.getContext = () => null;
  let [waiting, now, delta, render] = [[], 1000, 0, null];
  window.requestAnimationFrame = (callback) => waiting.push(callback);
  const vector = (point) => BABYLON.Vector3.FromArray(point);
  const playFrame = () => waiting.splice(0).forEach((callback) => callback(now));

  function vertices(node) {
    const { scene } = flowgraph;
    for (const each of [...scene.transformNodes, ...scene.meshes]) each.computeWorldMatrix(true);
    const [mesh] = node._primitiveBabylonMeshes;
    mesh.skeleton?.prepare(true);
    const local = (mesh.sourceMesh ?? mesh).getPositionData(true, true);
    const at = (i) => BABYLON.Vector3.TransformCoordinates(BABYLON.Vector3.FromArray(local, 3 * i), mesh.getWorldMatrix());
    return Array.from({ length: local.length / 3 }, (_, i) => at(i).asArray()).flat();
  }

  function read(key) {
    const { gltf, graph, pointers } = flowgraph;
    const [kind, index] = key.split(":");
    if (kind === "shown") return gltf.nodes[index]._primitiveBabylonMeshes.map((mesh) => mesh.isVisible && mesh.isEnabled());
    if (kind === "vertices") return vertices(gltf.nodes[index]);
    const found = kind === "var" ? null : pointers.convert(key);
    const value = found ? found.info.get(found.object) : graph.getContext(0).getVariable(`staticVariable_${index}`);
    return Array.from(value?.asArray?.() ?? [value?.value ?? value]);
  }

  window.harness = {
    read: (keys) => keys.map(read),
    look: (position, target) => flowgraph.view.look(vector(position), vector(target)),
    /** Stop the clock, leave out the drawing, which is slow in software, and play frame 0. */
    start() {
      const { scene } = flowgraph;
      Date.now = performance.now = () => now;
      scene.getEngine().getDeltaTime = () => delta;
      render = scene.render.bind(scene);
      scene.render = () => {
        scene.incrementRenderId();
        scene.animate();
        scene.onBeforeRenderObservable.notifyObservers(scene);
      };
      playFrame();
    },
    async step(frames) {
      for (let frame = 0; frame < frames; frame++) {
        now += delta = 1000 / 60;
        await playFrame();
      }
    },
    async draw() {
      if (!render) return;
      const { scene } = flowgraph;
      scene.onBeforeRenderObservable.notifyObservers = () => true;
      render(true, true);
      await scene.whenReadyAsync();
      render(true, true);
      delete scene.onBeforeRenderObservable.notifyObservers;
    },
    project(point) {
      const camera = flowgraph.scene.activeCamera;
      const matrix = camera.getViewMatrix().multiply(camera.getProjectionMatrix());
      const { x, y, z } = BABYLON.Vector3.TransformCoordinates(vector(point), matrix);
      if (![x, y, z].every((each) => Math.abs(each) <= 1)) throw new Error(`${point} is out of view`);
      return [((1 + x) / 2) * innerWidth, ((1 - y) / 2) * innerHeight];
    },
  };
}

const browser = await chromium.launch({ executablePath: process.argv[2], args: FLAGS });
let [page, conditions, opened, errors] = [null, "", "", []];
const inPage = (name, ...values) => page.evaluate(([name, values]) => harness[name](...values), [name, values]);

function answer(route, fault) {
  const url = route.request().url();
  if (url === opened || url.startsWith("blob:")) return route.continue();
  let body = packaged(url);
  if (!body) errors.push(`A request for ${url}`);
  if (!body || fault === "offline") return route.abort("internetdisconnected");
  if (fault in ALTERED && url.endsWith(ALTERED[fault])) body = `${body}\nwindow.isAltered = true;`;
  const contentType = url.endsWith(".wasm") ? "application/wasm" : "text/javascript; charset=utf-8";
  return route.fulfill({ body, contentType, headers: { "access-control-allow-origin": "*" } });
}

/** Make a new tab only for other conditions, as that is slow. */
async function useTab(hasTouch, fault) {
  if (conditions === `${hasTouch} ${fault}`) return page.mouse.move(...OUTSIDE);
  conditions = `${hasTouch} ${fault}`;
  await page?.context().close();
  page = await browser.newPage({ hasTouch, deviceScaleFactor: hasTouch ? 2 : 1, reducedMotion: "reduce" });
  page.setDefaultTimeout(120_000);
  page.on("console", (message) => {
    if (message.type() === "error" || message.text().includes("INVALID_")) errors.push(message.text());
  });
  page.on("pageerror", (error) => errors.push(String(error)));
  await page.route("**/*", (route) => answer(route, fault));
  await page.addInitScript(installHarness, fault);
}

const commands = {
  async open(url, [width, height], hasTouch, fault) {
    await useTab(hasTouch, fault);
    await page.setViewportSize({ width, height });
    [opened, errors] = [url, []];
    await page.goto(url);
    const isLoaded = await page.evaluate(async () => {
      for (let waited = 0; waited < 120_000; waited += 20) {
        if (window.flowgraph || document.body.dataset.state === "failed") return Boolean(window.flowgraph);
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
      throw new Error(`The page still says: ${document.body.innerText}`);
    });
    if (isLoaded) await inPage("start");
  },
  step: (frames) => inPage("step", frames),
  look: (position, target) => inPage("look", position, target),
  read: (keys) => inPage("read", keys),
  hover: async (point) => page.mouse.move(...(point ? await inPage("project", point) : OUTSIDE)),
  click: async (point) => page.mouse.click(...(await inPage("project", point))),
  tap: async (point) => page.touchscreen.tap(...(await inPage("project", point))),
  async drag(point, offsets) {
    const [x, y] = await inPage("project", point);
    await page.mouse.move(x, y);
    await page.mouse.down();
    for (const [right, down] of offsets) await page.mouse.move(x + right, y + down);
    await page.mouse.up();
  },
  async pinch(before, after) {
    const [session, { width, height }] = [await page.context().newCDPSession(page), page.viewportSize()];
    const fingers = (apart) => [-1, 1].map((side, id) => ({ id, x: (width + side * apart) / 2, y: height / 2 }));
    const events = { touchStart: fingers(before), touchMove: fingers(after), touchEnd: [] };
    for (const [type, touchPoints] of Object.entries(events)) {
      await session.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
  },
  async scroll(pixels) {
    await page.evaluate(() => void (harness.wheel = new Promise((done) => addEventListener("wheel", () => done()))));
    await page.mouse.wheel(0, pixels);
    await page.evaluate(() => harness.wheel);
  },
  resize: (width, height) => page.setViewportSize({ width, height }),
  evaluate: (expression) => page.evaluate(expression),
  errors: () => errors,
  async screenshot(path) {
    await inPage("draw");
    await page.screenshot({ path });
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...values] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ value: await commands[name](...values) }));
  } catch (error) {
    console.log(JSON.stringify({ error: [String(error), ...errors].join("\n") }));
  }
}
await browser.close();

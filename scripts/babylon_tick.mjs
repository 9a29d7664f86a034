// Times Babylon.js on one file, without a window. Arguments: the file, and a number of frames.
// Prints each frame's milliseconds and the variables after frame 10, as JSON.
import { readFileSync } from "node:fs";
import { AppendSceneAsync, FreeCamera, Logger, NullEngine, Scene, Vector3 } from "@babylonjs/core";
import "@babylonjs/loaders";
import { GetKHRInteractivityImportResult } from "@babylonjs/loaders/glTF/2.0/Extensions/KHR_interactivity.pure.js";

const [path, frames] = process.argv.slice(2);
Logger.LogLevels = Logger.NoneLogLevel;
const engine = new NullEngine();
const scene = new Scene(engine);
scene.useRightHandedSystem = true;
new FreeCamera("camera", new Vector3(0, 0, 5), scene);

const isBinary = path.endsWith(".glb");
const source = isBinary ? new Uint8Array(readFileSync(path)) : `data:${readFileSync(path, "utf8")}`;
await AppendSceneAsync(source, scene, {
  pluginExtension: isBinary ? ".glb" : ".gltf",
  pluginOptions: { gltf: { extensionOptions: { KHR_interactivity: { autoStart: false } } } },
});
const graph = await (await GetKHRInteractivityImportResult(scene)).graphs[0].flowGraph;

let now = 1000;
let delta = 0;
Date.now = () => now;
engine.getDeltaTime = () => delta;
graph.start(true);

const times = [];
const variables = [];
for (let frame = 0; frame <= Number(frames); frame++) {
  const began = performance.now();
  scene.incrementRenderId();
  scene.animate();
  scene.onBeforeRenderObservable.notifyObservers(scene);
  times.push(performance.now() - began);
  delta = 1000 / 60;
  now += delta;
  const context = graph.getContext(0);
  for (let i = 0; frame === 10 && context.hasVariable(`staticVariable_${i}`); i++) {
    const value = context.getVariable(`staticVariable_${i}`);
    variables.push(value?.asArray?.() ?? [value?.value ?? value]);
  }
}
console.log(JSON.stringify({ times, variables }));
process.exit(0);

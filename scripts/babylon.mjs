// Plays files in Babylon.js. Arguments: a number of frames, whether to validate strictly, the files.
// Prints, for each, either an error, or the milliseconds in all and for each frame, and the
// variables after frame 10.
import { readFileSync } from "node:fs";
import { AppendSceneAsync, FreeCamera, Logger, NullEngine, Scene, Vector3 } from "@babylonjs/core";
import "@babylonjs/loaders";
import { GetKHRInteractivityImportResult } from "@babylonjs/loaders/glTF/2.0/Extensions/KHR_interactivity.pure.js";

const [frames, strict, ...paths] = process.argv.slice(2);
const realNow = Date.now;
Logger.LogLevels = Logger.NoneLogLevel;

async function load(path, scene) {
  const isBinary = path.endsWith(".glb");
  const source = isBinary ? new Uint8Array(readFileSync(path)) : `data:${readFileSync(path, "utf8")}`;
  const options = { autoStart: false, ...(strict === "true" ? {} : { strictValidation: false }) };
  await AppendSceneAsync(source, scene, {
    pluginExtension: isBinary ? ".glb" : ".gltf",
    pluginOptions: { gltf: { extensionOptions: { KHR_interactivity: options } } },
  });
  const result = (await GetKHRInteractivityImportResult(scene))?.graphs[0];
  const graph = await result?.flowGraph;
  if (!graph) throw new Error(JSON.stringify(result?.diagnostics?.slice(0, 3)));
  return graph;
}

function play(graph, scene) {
  let now = 1000;
  let delta = 0;
  Date.now = () => now;
  scene.getEngine().getDeltaTime = () => delta;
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
  return { times, variables };
}

const results = [];
for (const path of paths) {
  const began = performance.now();
  const scene = new Scene(new NullEngine());
  scene.useRightHandedSystem = true;
  new FreeCamera("camera", new Vector3(0, 0, 5), scene);
  try {
    results.push({ ...play(await load(path, scene), scene), total: performance.now() - began });
  } catch (error) {
    results.push({ error: String(error) });
  }
  Date.now = realNow;
  scene.getEngine().dispose();
}
process.stdout.write(JSON.stringify(results), () => process.exit(0));

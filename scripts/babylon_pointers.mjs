// Plays Flow Graph Editor JSON on a glTF scene in Babylon.js, with the loader's path converter.
// Reads a list of jobs as JSON from standard input, and gives each one's variables after each frame.
import * as B from "@babylonjs/core";
import "@babylonjs/loaders";
import { GetPathToObjectConverter } from "@babylonjs/loaders/glTF/2.0/Extensions/objectModelMapping.js";
import { registerGLTFExtension } from "@babylonjs/loaders/glTF/2.0/index.js";
import { readFileSync } from "node:fs";

let loaded;
registerGLTFExtension("keeper", false, (loader) => ({ name: "keeper", enabled: true, dispose() {}, onReady: () => (loaded = loader.gltf) }));
const plain = (value) => (value?.asArray ? Array.from(value.asArray()) : (value?.name ?? value?.value ?? value ?? null));

async function play({ graph, gltf, frames }) {
  const scene = new B.Scene(new B.NullEngine());
  await B.AppendSceneAsync(`data:${JSON.stringify(gltf)}`, scene, { pluginExtension: ".gltf" });
  await scene.whenReadyAsync();
  new B.FreeCamera("camera", B.Vector3.Zero(), scene);
  const coordinator = await B.ParseCoordinatorAsync(graph, { scene, pathConverter: GetPathToObjectConverter(loaded) });
  const [variables, realNow] = [[], Date.now];
  scene.getEngine().getDeltaTime = () => 1000 / 60;
  scene.useConstantAnimationDeltaTime = false;
  for (let frame = 0; frame <= frames; frame++) {
    Date.now = () => 1e6 + (frame * 1000) / 60;
    if (frame) scene.render();
    else coordinator.flowGraphs[0].start(true);
    const own = Object.entries(coordinator.flowGraphs[0].getContext(0).userVariables);
    variables.push(Object.fromEntries(own.map(([name, value]) => [name, plain(value)])));
  }
  Date.now = realNow;
  scene.getEngine().dispose();
  return { variables };
}

B.Logger.LogLevels = B.Logger.NoneLogLevel;
const results = [];
for (const job of JSON.parse(readFileSync(0, "utf8"))) results.push(await play(job).catch((error) => ({ error: String(error.stack) })));
process.stdout.write(JSON.stringify(results), () => process.exit(0));

// Plays files in Babylon.js. Reads a list of jobs as JSON from standard input; see babylon.py.
import { readFileSync } from "node:fs";
import * as B from "@babylonjs/core";
import "@babylonjs/loaders";
import { GetKHRInteractivityImportResult } from "@babylonjs/loaders/glTF/2.0/Extensions/KHR_interactivity.pure.js";

const real = { now: Date.now, setTimeout, clearTimeout };
B.Logger.LogLevels = B.Logger.NoneLogLevel;

async function load({ path, strict }, scene) {
  const isBinary = path.endsWith(".glb");
  const source = isBinary ? new Uint8Array(readFileSync(path)) : `data:${readFileSync(path, "utf8")}`;
  const options = { autoStart: false, ...(strict ? {} : { strictValidation: false }) };
  await B.AppendSceneAsync(source, scene, {
    pluginExtension: isBinary ? ".glb" : ".gltf",
    pluginOptions: { gltf: { extensionOptions: { KHR_interactivity: options } } },
  });
  const result = await GetKHRInteractivityImportResult(scene);
  const graph = await result?.graphs[0]?.flowGraph;
  if (!graph) throw new Error(JSON.stringify(result?.graphs[0]?.diagnostics?.slice(0, 3)));
  return { ...result, graph };
}

function virtualClock(scene) {
  const timers = new Map();
  let [now, delta, serial] = [1000, 0, 0];
  Date.now = () => now;
  scene.getEngine().getDeltaTime = () => delta;
  globalThis.setTimeout = (run, wait = 0) => (timers.set(++serial, { run, due: now + wait }), serial);
  globalThis.clearTimeout = (id) => timers.delete(id);
  return () => {
    delta = 1000 / 60;
    now += delta;
    for (const [id, { run, due }] of timers) if (due <= now && timers.delete(id)) run();
  };
}

// As a viewer's picking does, this leaves a mesh that has become unhoverable under the pointer.
function hover(scene, loaded) {
  const mesh = loaded.aimed?._isPointerMovePickable === false ? null : (loaded.aimed ?? null);
  if (mesh === (loaded.hovered ?? null)) return;
  loaded.hovered = mesh;
  scene.onMeshUnderPointerUpdatedObservable.notifyObservers({ mesh, pointerId: 0 });
}

function give(scene, loaded, kind, index) {
  const given = loaded.glTF.nodes[index];
  const node = given?._primitiveBabylonMeshes?.[0] ?? given?._babylonTransformNode ?? null;
  if (kind === "hover") {
    loaded.aimed = node;
    return hover(scene, loaded);
  }
  if (node?.isPickable === false) return;
  const pick = Object.assign(new B.PickingInfo(), { hit: true, pickedMesh: node });
  pick.pickedPoint = B.Vector3.Zero();
  pick.ray = new B.Ray(new B.Vector3(0, 0, 5), new B.Vector3(0, 0, -1));
  const type = B.PointerEventTypes.POINTERPICK;
  scene.onPointerObservable.notifyObservers(new B.PointerInfo(type, { pointerId: 0 }, pick), type);
}

function shown(node) {
  return node._primitiveBabylonMeshes.map((mesh) => mesh.isVisible && mesh.isEnabled());
}

// Drawing does this. Until then, a node's matrix can be older than its parent's.
function updateMatrices(scene) {
  for (const each of [...scene.transformNodes, ...scene.meshes]) each.computeWorldMatrix(true);
}

function vertices(node, scene) {
  updateMatrices(scene);
  const [mesh] = node._primitiveBabylonMeshes;
  mesh.skeleton?.prepare(true);
  const local = mesh.getPositionData(true, true);
  const at = (i) => B.Vector3.TransformCoordinates(B.Vector3.FromArray(local, 3 * i), mesh.getWorldMatrix());
  return Array.from({ length: local.length / 3 }, (_, i) => at(i).asArray()).flat();
}

function hit(place, { nodes }, scene) {
  for (const each of scene.meshes) each.computeWorldMatrix(true), each.skeleton?.prepare(true);
  const ray = new B.Ray(new B.Vector3(...place.split(",").map(Number), 100), new B.Vector3(0, 0, -1));
  const { pickedMesh } = scene.pickWithRay(ray);
  return [nodes.findIndex((node) => node._primitiveBabylonMeshes?.includes(pickedMesh))];
}

// The length of the list that `flow/setDelay` walks whenever a delay starts or ends.
function delays(graph) {
  return graph.getContext(0)._getGlobalContextVariable("pendingDelays", []).length;
}

function read({ graph, pathConverter, glTF }, key, scene) {
  const [kind, index] = key.split(":");
  if (kind === "hit") return hit(index, glTF, scene);
  if (kind === "delays") return [delays(graph)];
  if (kind === "shown") return shown(glTF.nodes[index]);
  if (kind === "vertices") return vertices(glTF.nodes[index], scene);
  if (key.endsWith("/globalMatrix")) updateMatrices(scene);
  const found = key.startsWith("var:") ? null : pathConverter.convert(key);
  const value = found
    ? found.info.get(found.object)
    : graph.getContext(0).getVariable(`staticVariable_${key.slice(4)}`);
  return Array.from(value?.asArray?.() ?? [value?.value ?? value]);
}

function play({ frames, inputs = [], probes = {}, most_delays = Infinity }, loaded, scene) {
  const advance = virtualClock(scene);
  const [times, values] = [[], {}];
  for (let frame = 0; frame <= frames; frame++) {
    const given = inputs.filter(([after]) => after === frame - 1);
    const began = performance.now();
    for (const [, kind, node] of given) give(scene, loaded, kind, node);
    hover(scene, loaded);
    if (frame) advance();
    else loaded.graph.start(true);
    scene.incrementRenderId();
    scene.animate();
    scene.onBeforeRenderObservable.notifyObservers(scene);
    times.push(performance.now() - began);
    if (delays(loaded.graph) > most_delays) return { times, values, too_many_delays: true };
    if (probes[frame]) values[frame] = probes[frame].map((key) => read(loaded, key, scene));
  }
  return { times, values };
}

const results = [];
for (const job of JSON.parse(readFileSync(0, "utf8"))) {
  const began = performance.now();
  const scene = new B.Scene(new B.NullEngine());
  scene.useRightHandedSystem = true;
  new B.FreeCamera("camera", new B.Vector3(0, 0, 5), scene);
  try {
    results.push({ ...play(job, await load(job, scene), scene), total: performance.now() - began });
  } catch (error) {
    results.push({ error: String(error) });
  }
  Date.now = real.now;
  Object.assign(globalThis, { setTimeout: real.setTimeout, clearTimeout: real.clearTimeout });
  scene.getEngine().dispose();
}
process.stdout.write(JSON.stringify(results), () => process.exit(0));

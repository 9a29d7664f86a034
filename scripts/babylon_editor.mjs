// Plays Flow Graph Editor JSON in Babylon.js. Reads a list of jobs as JSON from standard input.
// For each it gives the log, and after every frame the variables and some properties of the scene.
// A job that `isTimed` runs its graphs and draws nothing.
import { readFileSync } from "node:fs";
import HavokPhysics from "@babylonjs/havok";
import * as B from "editor-core";

const POINTER = { pick: "POINTERPICK", pointerDown: "POINTERDOWN", pointerUp: "POINTERUP", pointerMove: "POINTERMOVE" };
const vector = (given) => (given ? B.Vector3.FromArray(given) : null);

function build(described) {
  const scene = new B.Scene(new B.NullEngine());
  new B.FreeCamera("camera", new B.Vector3(0, 0, -5), scene);
  for (const { name, diffuseColor } of described.materials) {
    new B.StandardMaterial(name, scene).diffuseColor = B.Color3.FromArray(diffuseColor);
  }
  for (const each of described.meshes) {
    const [width, height, depth] = each.size;
    const mesh = B.CreateBox(each.name, { width, height, depth }, scene);
    for (const key of ["position", "rotation", "scaling"]) mesh[key] = vector(each[key]);
    mesh.parent = scene.getMeshByName(each.parent);
    mesh.material = scene.getMaterialByName(each.material);
  }
  for (const { name, animations } of described.animationGroups) {
    const group = new B.AnimationGroup(name, scene);
    for (const { target, property, fps, keys } of animations) {
      const animation = new B.Animation(name, property, fps, B.Animation.ANIMATIONTYPE_FLOAT);
      animation.setKeys(keys);
      group.addTargetedAnimation(animation, scene.getMeshByName(target));
    }
  }
  return scene;
}

// A mesh's `body` has the options of a box-shaped aggregate.
async function addBodies(scene, { gravity, meshes }) {
  const wasmBinary = readFileSync(new URL("node_modules/@babylonjs/havok/lib/esm/HavokPhysics.wasm", import.meta.url));
  scene.enablePhysics(vector(gravity), new B.HavokPlugin(false, await HavokPhysics({ wasmBinary })));
  for (const { name, body } of meshes) {
    if (body) new B.PhysicsAggregate(scene.getMeshByName(name), B.PhysicsShapeType.BOX, body, scene);
  }
}

function tagged(value) {
  if (value === undefined || value === null) return null;
  if (typeof value === "number") return Number.isFinite(value) ? value : { className: "number", value: `${value}` };
  if (Array.isArray(value)) return value.map(tagged);
  const className = value.getClassName?.();
  if (value.asArray) return { className, value: Array.from(value.asArray(), (x) => (Number.isFinite(+x) ? +x : `${+x}`)) };
  if (className) return className === "FlowGraphInteger" ? { className, value: value.value } : { className, name: value.name };
  return value;
}

function give(scene, coordinator, input) {
  const mesh = scene.getMeshByName(input.mesh);
  if (input.type === "customEvent") return coordinator.notifyCustomEvent(input.id, input.data);
  if (input.type === "hover") return scene.onMeshUnderPointerUpdatedObservable.notifyObservers({ mesh, pointerId: input.pointerId });
  if (input.type in POINTER) {
    const pick = Object.assign(new B.PickingInfo(), { hit: !!mesh, pickedMesh: mesh, pickedPoint: vector(input.point) });
    pick.ray = input.origin && new B.Ray(vector(input.origin), B.Vector3.Forward());
    const type = B.PointerEventTypes[POINTER[input.type]];
    return scene.onPointerObservable.notifyObservers(new B.PointerInfo(type, input, pick), type);
  }
  const type = B.KeyboardEventTypes[input.type.toUpperCase()];
  const event = { shiftKey: false, ctrlKey: false, altKey: false, metaKey: false, ...input };
  scene.onKeyboardObservable.notifyObservers(new B.KeyboardInfo(type, event), type);
}

async function play({ graph, scene: described, frames, inputs = [], watch = {}, isTimed = false }) {
  B.Logger.Log = () => {};
  const scene = build(described);
  if (described.gravity) await addBodies(scene, described);
  const coordinator = await B.ParseCoordinatorAsync(graph, { scene });
  const [log, checkpoints, times, realNow] = [[], [], [], Date.now];
  let frame = 0;
  Date.now = () => 1e6 + (frame * 1000) / 60;
  scene.getEngine().getDeltaTime = () => 1000 / 60;
  B.Logger.Log = (value) => log.push({ frame, level: "log", value: tagged(value) });
  B.Logger.Warn = B.Logger.Error = () => {};
  const pose = () => scene.meshes.forEach((mesh) => mesh.computeWorldMatrix(true));
  const read = (name, path) => tagged(path.split(".").reduce((owner, key) => owner?.[key], scene.getMeshByName(name)));
  for (; frame <= frames; frame++) {
    pose();
    const began = performance.now();
    if (!frame) coordinator.flowGraphs.forEach((each) => each.start(true));
    for (const input of inputs) if (input.frame === frame) give(scene, coordinator, input);
    if (frame && isTimed) scene.onBeforeRenderObservable.notifyObservers(scene);
    else if (frame) scene.render();
    times.push(performance.now() - began);
    pose();
    const contexts = (each) => Array.from({ length: each.contextCount }, (_, i) => each.getContext(i));
    const values = (context) => Object.fromEntries(Object.entries(context.userVariables).map(([k, v]) => [k, tagged(v)]));
    const nodes = Object.entries(watch).map(([name, paths]) => [name, Object.fromEntries(paths.map((p) => [p, read(name, p)]))]);
    checkpoints.push({ frame, variables: coordinator.flowGraphs.map((each) => contexts(each).map(values)), nodes: Object.fromEntries(nodes) });
  }
  Date.now = realNow;
  scene.getEngine().dispose();
  return { frames, inputs, log, checkpoints, times };
}

B.Logger.LogLevels = B.Logger.NoneLogLevel;
const results = [];
for (const job of JSON.parse(readFileSync(0, "utf8"))) {
  const began = performance.now();
  results.push({ ...(await play(job).catch((error) => ({ error: String(error.stack) }))), total: performance.now() - began });
}
process.stdout.write(JSON.stringify(results), () => process.exit(0));

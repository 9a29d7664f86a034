// Starts the page. `window.flowgraph` has the scene, for the browser's console and for tests.

function showStatus(state, message = "", detail = "") {
  if (document.body.dataset.state === "failed") return;
  document.body.dataset.state = state;
  byId("message").textContent = message;
  byId("detail").textContent = detail;
}

function showFailure(error, otherwise) {
  console.error(error);
  if (error instanceof PageError) showStatus("failed", error.message, error.detail);
  else showStatus("failed", otherwise, String(error?.message ?? error).slice(0, 1000));
}

const CONTEXT = { antialias: true, alpha: false, stencil: true, powerPreference: "high-performance" };

function createScene(context) {
  const engine = new BABYLON.Engine(context, true, { ...CONTEXT, audioEngine: false });
  makeRoomForLights(engine, jsonIn("gltf"));
  BABYLON.SceneLoaderFlags.ShowLoadingScreen = false;
  const scene = new BABYLON.Scene(engine);
  scene.useRightHandedSystem = true; // As glTF is, so that the graph's numbers need no mirroring.
  scene.detachControl();
  addEnvironment(scene);
  addBackdrop(scene);
  return scene;
}

/** Match the canvas to the window, with at most two pixels for each of the page's. */
function fitToWindow(engine) {
  const level = 1 / Math.min(devicePixelRatio || 1, 2);
  if (engine.getHardwareScalingLevel() !== level) engine.setHardwareScalingLevel(level);
  engine.resize();
}

/** Start the graph, and return the function that plays and draws one frame. */
function start(scene, view, { gltf, graph }, cameraIndex) {
  const engine = scene.getEngine();
  const cameras = (gltf.nodes ?? []).filter((node) => "camera" in node && node._babylonTransformNode);
  const cameraNode = cameras.find((node) => node.index === cameraIndex) ?? cameras[0];
  const show = () => view.show(gltf, cameraNode, modelBounds(gltf));
  fitToWindow(engine);
  show(); // The graph may read the camera as it starts, and then hide or move things.
  graph?.start(true);
  scene.incrementRenderId();
  show();
  exposeLights(scene, view.bounds);
  const input = new Input(byId("view"), view, new Picker(scene, gltf));
  byId("reset").onclick = () => view.reset();
  // After the graph's own tick, which may have moved the asset's camera.
  scene.onBeforeRenderObservable.add(() => view.update());
  return () => {
    fitToWindow(engine);
    view.update();
    input.update();
    byId("reset").hidden = !view.isMoved;
    engine.beginFrame();
    scene.render();
    engine.endFrame();
  };
}

async function main() {
  if (!byId("end")) throw new PageError("This file is cut short. Download or copy it again.");
  const context = byId("view").getContext("webgl2", CONTEXT);
  if (!context) {
    throw new PageError("This browser cannot show 3D, as WebGL 2 is off or missing. Turn on hardware acceleration, or try another browser.");
  }
  const settings = jsonIn("settings");
  const showProgress = (part) => showStatus("loading", `Loading the 3D engine… ${Math.floor(100 * part)}%`);
  const loader = await loadEngine(settings.scripts, showProgress);
  showStatus("loading", "Loading the model…");
  const scene = createScene(context);
  const view = new OrbitView(scene);
  const asset = await loadAsset(scene, loader, settings.disabled);
  limitLights(scene);
  await scene.whenReadyAsync();
  let playFrame;
  requestAnimationFrame(function loop() {
    try {
      playFrame ??= start(scene, view, asset, settings.camera);
      playFrame();
      if (document.body.dataset.state === "loading") showStatus("ready");
      requestAnimationFrame(loop);
    } catch (error) {
      showFailure(error, "The 3D engine has stopped with an error. Reload the page to start again.");
    }
  });
  window.flowgraph = { scene, view, ...asset };
}

main().catch((error) => showFailure(error, "The 3D engine could not load this model."));

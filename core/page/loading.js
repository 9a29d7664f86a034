// Loads the engine from its pinned files, and the asset from the page itself.

const byId = (id) => document.getElementById(id);
const jsonIn = (id) => JSON.parse(byId(id).textContent);

/** A failure with a sentence for the visitor, and a detail for the page's author. */
class PageError extends Error {
  constructor(message, detail = "") {
    super(message);
    this.detail = detail;
  }
}

function addToHead(tag, properties) {
  return new Promise((onload, onerror) => {
    const common = { crossOrigin: "anonymous", onload, onerror };
    document.head.append(Object.assign(document.createElement(tag), common, properties));
  });
}

/** A browser does not say why it has refused a file, so ask for that again without its hash. */
async function downloadError(url) {
  const response = await fetch(url).catch(() => null);
  const message = response?.ok
    ? "The 3D engine that was downloaded is not the one that this page was made for, so it was not run. Try another network."
    : "The 3D engine could not be downloaded. This page needs an internet connection: check yours, and reload.";
  return new PageError(message, url);
}

/** Load Babylon.js, its glTF loader and the decoders. Each file is checked against its hash. */
async function loadEngine(scripts, showProgress) {
  if (!document.createElement("link").relList.supports("modulepreload")) {
    throw new PageError("This browser is too old to show the model. Update it, or try another.");
  }
  const modules = jsonIn("modules").integrity;
  const files = Object.entries({ ...scripts, ...modules });
  let [wasmBinary, done] = [null, 0];
  const download = async (url, integrity) => {
    if (url.endsWith(".wasm")) wasmBinary = await (await fetch(url, { integrity })).arrayBuffer();
    else if (url in scripts) await addToHead("script", { integrity, src: url });
    else await addToHead("link", { rel: "modulepreload", integrity, href: url });
    showProgress(++done / files.length);
  };
  const downloads = files.map(([url, hash]) => download(url, hash).catch(() => Promise.reject(url)));
  await Promise.all(downloads).catch(async (url) => Promise.reject(await downloadError(url)));
  await useDecoders(wasmBinary);
  return import(Object.keys(modules)[0]);
}

/** Give the engine the decoders that are loaded, so that it does not fetch its own. */
async function useDecoders(wasmBinary) {
  if (wasmBinary) {
    Object.assign(BABYLON.DracoDecoder.DefaultConfiguration, { wasmBinary, numWorkers: 0 });
  }
  if (window.MeshoptDecoder) {
    await MeshoptDecoder.ready;
    BABYLON.MeshoptCompression._Default = {
      decodeGltfBufferAsync: (source, count, stride, mode, filter) =>
        MeshoptDecoder.decodeGltfBufferAsync(count, stride, source, mode, filter),
    };
  }
}

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

/** Return a blob URL for each file that the page holds, by its name in the asset. */
function embeddedFiles() {
  const pieces = new Map();
  for (const element of document.querySelectorAll("[data-file]")) {
    const name = element.dataset.file;
    pieces.set(name, [...(pieces.get(name) ?? []), new Blob([fromBase64(element.textContent)])]);
    element.remove();
  }
  return new Map([...pieces].map(([name, blobs]) => [name, URL.createObjectURL(new Blob(blobs))]));
}

/** Add the asset to a scene. Return its `gltf`, its `graph`, which is not started, and `pointers`. */
async function loadAsset(scene, loader, disabled) {
  const files = embeddedFiles();
  const extensionOptions = Object.fromEntries(disabled.map((name) => [name, { enabled: false }]));
  let gltf;
  const options = {
    animationStartMode: 0, // None: only the graph starts animations.
    extensionOptions: { ...extensionOptions, KHR_interactivity: { autoStart: false } },
    onParsed: ({ json }) => (gltf = json),
    preprocessUrlAsync: async (url) => files.get(url.split(":").pop()) ?? url,
  };
  const source = new File([byId("gltf").textContent], "asset.gltf");
  await BABYLON.AppendSceneAsync(source, scene, { pluginOptions: { gltf: options } });
  files.forEach((url) => URL.revokeObjectURL(url));
  const result = loader.GetKHRInteractivityImportResult(scene);
  const index = gltf.extensions?.KHR_interactivity?.graph ?? 0;
  for (const { mesh } of primitivesOf(gltf)) {
    // Otherwise a mesh with several materials stays visible below a hidden node.
    mesh.inheritVisibility = true;
    // Its bounds are those of one pose, so it must not be culled by them.
    mesh.alwaysSelectAsActiveMesh ||= isDeformed(mesh);
  }
  return { gltf, graph: result?.graphs[index]?.flowGraph, pointers: result?.pathConverter };
}

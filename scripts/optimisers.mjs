// Runs glTF-Transform and meshoptimizer for optimisers.py. Reads jobs as JSON, and prints results.
import { readFileSync } from "node:fs";
import { NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import * as functions from "@gltf-transform/functions";
import { MeshoptDecoder } from "meshoptimizer/decoder";
import { MeshoptEncoder } from "meshoptimizer/encoder";

const FILTERS = {
  OCTAHEDRAL: MeshoptEncoder.encodeFilterOct,
  QUATERNION: MeshoptEncoder.encodeFilterQuat,
  EXPONENTIAL: MeshoptEncoder.encodeFilterExp,
  COLOR: MeshoptEncoder.encodeFilterColor,
};

async function transform({ source, target, steps }) {
  const io = new NodeIO()
    .registerExtensions(ALL_EXTENSIONS)
    .registerDependencies({ "meshopt.encoder": MeshoptEncoder });
  const document = await io.read(source);
  for (const [name, options] of Object.entries(steps)) {
    await document.transform(functions[name]({ ...options, encoder: MeshoptEncoder }));
  }
  await io.write(target, document);
}

function encode({ data, count, stride, mode, filter, bits, version }) {
  let bytes = new Uint8Array(Buffer.from(data, "hex"));
  if (filter in FILTERS) bytes = FILTERS[filter](new Float32Array(bytes.buffer), count, stride, bits);
  const encoded =
    mode === "INDICES"
      ? MeshoptEncoder.encodeIndexSequence(bytes, count, stride)
      : MeshoptEncoder.encodeVertexBufferLevel(bytes, count, stride, 3, version);
  const decoded = new Uint8Array(count * stride);
  MeshoptDecoder.decodeGltfBuffer(decoded, count, stride, encoded, mode, filter);
  return [encoded, decoded].map((each) => Buffer.from(each).toString("hex"));
}

await Promise.all([MeshoptEncoder.ready, MeshoptDecoder.ready]);
console.debug = console.info = console.error; // Standard output is for the results.
const run = { transform, encode }[process.argv[2]];
console.log(JSON.stringify(await Promise.all(JSON.parse(readFileSync(0, "utf8")).map(run))));

// Where the asset's surfaces are, as they are now posed.

/** Return each primitive in the scene: its glTF `node`, the engine's `mesh`, and its draw `mode`. */
function primitivesOf(gltf) {
  return (gltf.nodes ?? []).flatMap((node) =>
    (node._primitiveBabylonMeshes ?? []).map((mesh, index) => {
      return { node, mesh, mode: gltf.meshes[node.mesh].primitives[index]?.mode ?? 4 };
    }),
  );
}

const isDeformed = (mesh) => Boolean(mesh.skeleton || mesh.morphTargetManager);
const lastPoses = new WeakMap();

/** Bring a mesh's bounds, and the positions that rays meet, up to its bones and morph weights. */
function updatePose(mesh) {
  mesh.computeWorldMatrix();
  if (!isDeformed(mesh)) return;
  const { skeleton, morphTargetManager: morphs } = mesh;
  skeleton?.prepare(true);
  const weight = (_, index) => morphs.getTarget(index).influence;
  const weights = Array.from({ length: morphs?.numTargets ?? 0 }, weight);
  const pose = [...(skeleton?.getTransformMatrices(mesh) ?? []), ...weights];
  if (lastPoses.get(mesh)?.every((value, index) => value === pose[index])) return;
  lastPoses.set(mesh, pose);
  mesh.refreshBoundingInfo({ applySkeleton: true, applyMorph: true, updatePositionsArray: true });
}

/** Return the `corners` of some meshes' boxes, and the `centre` and `radius` of a sphere around. */
function boundsOf(meshes) {
  const { Vector3 } = BABYLON;
  const corners = meshes
    .flatMap((mesh) => mesh.getBoundingInfo().boundingBox.vectorsWorld)
    .filter((corner) => Number.isFinite(corner.lengthSquared()))
    .map((corner) => corner.clone());
  if (!corners.length) return { corners, centre: Vector3.Zero(), radius: 1 };
  const low = corners.reduce((a, b) => Vector3.Minimize(a, b));
  const high = corners.reduce((a, b) => Vector3.Maximize(a, b));
  return { corners, centre: Vector3.Center(low, high), radius: Vector3.Distance(low, high) / 2 || 1 };
}

/** Return the bounds of what is visible, and of hidden parts that are near enough to belong to it. */
function modelBounds(gltf) {
  const meshes = primitivesOf(gltf).map(({ mesh }) => mesh);
  meshes.forEach(updatePose);
  const visible = meshes.filter((mesh) => mesh.isVisible && mesh.getWorldMatrix().determinant());
  if (!visible.length) return boundsOf(meshes);
  const { centre, radius } = boundsOf(visible);
  const isNear = (corner) => BABYLON.Vector3.Distance(corner, centre) < 3 * radius;
  return boundsOf(meshes.filter((mesh) => boundsOf([mesh]).corners.every(isNear)));
}

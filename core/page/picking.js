// Gives clicks and hovers to the graph, as KHR_node_selectability and KHR_node_hoverability ask.
// The engine's own picking misses invisible and posed meshes, and what moves under a still mouse.

const TRIANGLE_MODES = [4, 5, 6];
/** Surfaces that are nearer to each other than this lie in the same place. */
const SAME_PLACE = 1e-4;

/** Return the nodes that the graph's handlers of some operations listen to. */
function listenedNodes(gltf, ...operations) {
  const extension = gltf.extensions?.KHR_interactivity;
  const graph = extension?.graphs[extension.graph ?? 0];
  const handlers = (graph?.nodes ?? []).filter((each) => operations.includes(graph.declarations[each.declaration].op));
  return new Set(handlers.map((each) => gltf.nodes?.[each.configuration?.nodeIndex?.value?.[0]]));
}

const isBelow = (node, nodes) => Boolean(node) && (nodes.has(node) || isBelow(node.parent, nodes));

class Picker {
  constructor(scene, gltf) {
    this.scene = scene;
    this.clickable = listenedNodes(gltf, "event/onSelect");
    this.hoverable = listenedNodes(gltf, "event/onHoverIn", "event/onHoverOut");
    const surfaces = primitivesOf(gltf).filter(({ mode }) => TRIANGLE_MODES.includes(mode));
    const listens = this.clickable.size || this.hoverable.size;
    this.nodes = new Map(listens ? surfaces.map(({ mesh, node }) => [mesh, node]) : []);
    for (const mesh of this.nodes.keys()) mesh.thinInstanceEnablePicking = true;
    this.hovered = null;
  }

  /** Return the nearest `selected` and `hovered` hit under a point of the canvas, visible or not. */
  cast({ x, y }) {
    const { scene, nodes } = this;
    const camera = scene.activeCamera;
    const ray = scene.createPickingRay(x, y, null, camera);
    if (camera.mode === BABYLON.Camera.PERSPECTIVE_CAMERA) ray.origin = camera.position.clone();
    for (const mesh of nodes.keys()) updatePose(mesh);
    const hasSurface = (mesh) => nodes.has(mesh) && mesh.getWorldMatrix().determinant() !== 0;
    const hits = scene.multiPickWithRay(ray, hasSurface).map((pick) => {
      const [mesh, node] = [pick.pickedMesh, nodes.get(pick.pickedMesh)];
      const order = pick.distance - (isBelow(node, this.clickable) ? SAME_PLACE : 0);
      return { mesh, node, ray, point: pick.pickedPoint, order };
    });
    hits.sort((a, b) => a.order - b.order);
    return {
      selected: hits.find(({ mesh }) => mesh.isPickable),
      hovered: hits.find(({ mesh }) => mesh._isPointerMovePickable !== false),
    };
  }

  /** Hover what is under a point, or nothing for null. Return whether the graph reacts there. */
  hover(point) {
    const { selected, hovered } = point ? this.cast(point) : {};
    const node = isBelow(hovered?.node, this.hoverable) ? hovered.node : null;
    if (node !== this.hovered) {
      this.hovered = node;
      const mesh = node?._babylonTransformNode ?? null;
      this.scene.onMeshUnderPointerUpdatedObservable.notifyObservers({ mesh, pointerId: 0 });
    }
    return Boolean(node) || isBelow(selected?.node, this.clickable);
  }

  select(point) {
    const { selected } = this.cast(point);
    if (!selected) return;
    const pick = Object.assign(new BABYLON.PickingInfo(), {
      hit: true,
      pickedMesh: selected.node._babylonTransformNode,
      pickedPoint: selected.point,
      ray: selected.ray,
    });
    const type = BABYLON.PointerEventTypes.POINTERPICK;
    this.scene.onPointerObservable.notifyObservers(new BABYLON.PointerInfo(type, { pointerId: 0 }, pick), type);
  }
}

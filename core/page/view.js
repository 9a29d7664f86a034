// The camera through which the visitor looks. It is the graph's active camera.

const FIELD_OF_VIEW = 0.62;
const MARGIN = 1.2;

/** Follows the asset's camera, or else frames the model, until the visitor moves it. */
class OrbitView {
  constructor(scene) {
    this.camera = new BABYLON.TargetCamera("view", BABYLON.Vector3.Zero(), scene);
    this.camera.rotationQuaternion = BABYLON.Quaternion.Identity();
    this.isMoved = false;
    /** How far in front of the camera the point is that it turns around. */
    this.distance = 1;
    /** Half of the `height` and `width` that must be in view, at a distance of one if `isPerspective`. */
    this.lens = { isPerspective: true, height: Math.tan(FIELD_OF_VIEW / 2), width: 0 };
  }

  /** Choose what to look at. `cameraNode` is a glTF node, or undefined. */
  show(gltf, cameraNode, bounds) {
    const lens = gltf.cameras?.[cameraNode?.camera];
    const camera = cameraNode?._babylonTransformNode.getChildren((each) => each instanceof BABYLON.Camera)[0];
    this.authored = camera && { camera, aspect: lens.perspective?.aspectRatio ?? 1 };
    this.bounds = bounds;
    this.update();
  }

  get aspect() {
    return this.camera.getEngine().getAspectRatio(this.camera) || 1;
  }

  /** Half of the height that is in view: at a distance of one, if it has perspective. */
  get halfHeight() {
    return Math.max(this.lens.height, this.lens.width / this.aspect);
  }

  axis(x, y, z) {
    return new BABYLON.Vector3(x, y, z).applyRotationQuaternion(this.camera.rotationQuaternion);
  }

  get target() {
    return this.camera.position.add(this.axis(0, 0, -this.distance));
  }

  /** Bring the camera up to date with the window's shape, and with the asset's camera. */
  update() {
    if (!this.isMoved && this.authored) this.followAuthored();
    else if (!this.isMoved) this.frameModel();
    const { camera, halfHeight: height, bounds } = this;
    const width = height * this.aspect;
    camera.mode = BABYLON.Camera[this.lens.isPerspective ? "PERSPECTIVE_CAMERA" : "ORTHOGRAPHIC_CAMERA"];
    camera.fov = 2 * Math.atan(height);
    Object.assign(camera, { orthoLeft: -width, orthoRight: width, orthoBottom: -height, orthoTop: height });
    const reach = BABYLON.Vector3.Distance(camera.position, bounds.centre) + bounds.radius;
    camera.minZ = Math.min(this.distance / 50, this.authored?.camera.minZ || Infinity);
    camera.maxZ = (this.lens.isPerspective ? 1000 : 10) * reach;
    camera.upVector = this.axis(0, 1, 0);
    camera.getViewMatrix(true);
  }

  followAuthored() {
    const { camera, aspect } = this.authored;
    const world = camera.parent.computeWorldMatrix(true);
    const direction = (x, y, z) => BABYLON.Vector3.TransformNormal(new BABYLON.Vector3(x, y, z), world).normalize();
    const [up, back] = [direction(0, 1, 0), direction(0, 0, 1)];
    const right = up.cross(back).normalize();
    this.camera.rotationQuaternion = BABYLON.Quaternion.RotationQuaternionFromAxis(right, back.cross(right), back);
    this.camera.position = world.getTranslation();
    const isPerspective = camera.mode === BABYLON.Camera.PERSPECTIVE_CAMERA;
    const height = isPerspective ? Math.tan(camera.fov / 2) : camera.orthoTop;
    // An upright window shows at least the square in the middle of the camera's frame.
    this.lens = { isPerspective, height, width: isPerspective ? height * Math.min(aspect, 1) : camera.orthoRight };
    const depth = this.camera.position.subtract(this.bounds.centre).dot(back);
    this.distance = depth > this.bounds.radius / 100 ? depth : this.bounds.radius / 4;
  }

  /** Look from the front, a little from above and aside, and from as near as shows all. */
  frameModel() {
    const { corners, centre, radius } = this.bounds;
    const extent = (axis) => corners.reduce((most, each) => Math.max(most, each[axis] - centre[axis]), 0);
    const isLying = extent("y") < 0.3 * Math.min(extent("x"), extent("z"));
    this.camera.rotationQuaternion = BABYLON.Quaternion.RotationYawPitchRoll(0.35, isLying ? -0.85 : -0.3, 0);
    const [right, up, back] = [this.axis(1, 0, 0), this.axis(0, 1, 0), this.axis(0, 0, 1)];
    const needed = (corner) => {
      const offset = corner.subtract(centre);
      const aside = Math.max(Math.abs(offset.dot(right)) / this.aspect, Math.abs(offset.dot(up)));
      return offset.dot(back) + (MARGIN * aside) / this.halfHeight;
    };
    this.distance = corners.reduce((most, each) => Math.max(most, needed(each)), 1.5 * radius);
    this.camera.position = centre.add(back.scale(this.distance));
  }

  /** Put the camera at a position, upright and turned to a target. */
  look(position, target) {
    const { x, y, z } = position.subtract(target);
    this.camera.rotationQuaternion = BABYLON.Quaternion.RotationYawPitchRoll(
      Math.atan2(x, z), -Math.atan2(y, Math.hypot(x, z)), 0,
    );
    this.distance = Math.hypot(x, y, z);
    this.moveAround(target);
  }

  /** Turn around the target by two angles, but not over the top or bottom. */
  turn(sideways, upwards) {
    const { Quaternion, Vector3 } = BABYLON;
    const [target, elevation] = [this.target, Math.atan2(this.axis(0, 0, 1).y, this.axis(0, 1, 0).y)];
    const limit = Math.max(Math.PI / 2, Math.abs(elevation));
    const rise = Math.min(Math.max(elevation + upwards, -limit), limit) - elevation;
    this.camera.rotationQuaternion = Quaternion.RotationAxis(Vector3.Up(), -sideways)
      .multiply(this.camera.rotationQuaternion)
      .multiply(Quaternion.RotationAxis(Vector3.Right(), -rise))
      .normalize();
    this.moveAround(target);
  }

  /** Move the model across the window, by parts of the window's height. */
  pan(right, down) {
    const height = 2 * this.halfHeight * (this.lens.isPerspective ? this.distance : 1);
    this.moveAround(this.target.add(this.axis(-right * height, down * height, 0)));
  }

  /** Multiply the size of what is in view. */
  zoom(factor) {
    const { target, lens, bounds } = this;
    const size = lens.isPerspective ? this.distance : lens.height;
    if (factor < 1 ? size < bounds.radius / 1000 : size > bounds.radius * 50) return;
    if (lens.isPerspective) this.distance *= factor;
    else Object.assign(lens, { height: lens.height * factor, width: lens.width * factor });
    this.moveAround(target);
  }

  moveAround(target) {
    this.isMoved = true;
    this.camera.position = target.add(this.axis(0, 0, this.distance));
    this.update();
  }

  reset() {
    this.isMoved = false;
    this.update();
  }
}

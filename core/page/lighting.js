// A generated studio environment, and the exposure of the asset's own lights.

const ENVIRONMENT_SIZE = 64;
/** Round lamps: the direction towards each, its radius in radians, and its radiance. */
const LAMPS = [
  { towards: [-0.5, 0.72, 0.48], radius: 0.4, colour: [7.2, 6.9, 6.5] },
  { towards: [0.88, 0.3, 0.36], radius: 0.36, colour: [2.6, 2.75, 3] },
  { towards: [0.25, 0.55, -0.8], radius: 0.34, colour: [4.6, 4.6, 4.7] },
  { towards: [-0.85, 0.2, -0.48], radius: 0.3, colour: [1.8, 1.8, 1.8] },
  { towards: [0.05, 0.12, 0.99], radius: 0.3, colour: [1, 1, 1] },
];
/** For each face of a cube map, in WebGL's order, the direction of a point on it. */
const FACES = [
  (u, v) => [1, -v, -u],
  (u, v) => [-1, -v, u],
  (u, v) => [u, 1, v],
  (u, v) => [u, -1, -v],
  (u, v) => [u, -v, 1],
  (u, v) => [-u, -v, -1],
];
const BACKDROP = ["#878d99", "#757b87", "#585d68", "#42464f"];
/** The most light, in lux, that the asset's own lights may cast on the model. */
const BRIGHTEST = 2;
/** The most lights on one surface that common graphics cards take, with and without uniform buffers. */
const [MOST_BUFFERED_LIGHTS, MOST_LIGHTS] = [8, 24];

function smoothStep(from, to, value) {
  const part = Math.min(Math.max((value - from) / (to - from), 0), 1);
  return part * part * (3 - 2 * part);
}

/** Return the studio's colour in a direction, blurred by an angle. */
function radiance([x, y, z], blur) {
  const length = Math.hypot(x, y, z);
  const walls = 0.22 + 0.3 * smoothStep(-0.12 - blur, 0.12 + blur, y / length);
  const sum = [walls, walls, walls, 1];
  for (const { towards, radius, colour } of LAMPS) {
    const cosine = (x * towards[0] + y * towards[1] + z * towards[2]) / length;
    const [angle, edge] = [Math.acos(Math.min(Math.max(cosine, -1), 1)), 0.05 + blur];
    // A blurred lamp is wider and dimmer, and gives about as much light.
    const reach = Math.max(radius, edge);
    const share = (radius ** 2 / (reach ** 2 + edge ** 2 / 5)) * smoothStep(edge, -edge, angle - reach);
    colour.forEach((channel, index) => (sum[index] += channel * share));
  }
  return sum;
}

function cubeFaces(size, blur) {
  const at = (index) => (2 * index + 1) / size - 1;
  return FACES.map((direction) => {
    const pixels = new Float32Array(4 * size * size);
    for (let i = 0; i < size * size; i++) {
      pixels.set(radiance(direction(at(i % size), at(Math.floor(i / size))), blur), 4 * i);
    }
    return pixels;
  });
}

/** Light a scene with the studio. Each mipmap is blurred for the roughness that reads it. */
function addEnvironment(scene) {
  const { TEXTUREFORMAT_RGBA: format, TEXTURETYPE_HALF_FLOAT: type } = BABYLON.Constants;
  const texture = new BABYLON.RawCubeTexture(scene, null, ENVIRONMENT_SIZE, format, type, true);
  const internal = texture.getInternalTexture();
  for (let level = 0, size = ENVIRONMENT_SIZE; size >= 1; level++, size /= 2) {
    const faces = cubeFaces(size, level ? Math.min(1.7 / size, 1.2) : 0);
    const halves = faces.map((face) => Uint16Array.from(face, BABYLON.ToHalfFloat));
    internal.width = internal.height = size; // The engine takes these for the size of any level.
    scene.getEngine().updateRawCubeTexture(internal, halves, format, type, false, null, level);
  }
  internal.width = internal.height = ENVIRONMENT_SIZE;
  const [right, left, up, down, front, back] = cubeFaces(16, 0.1);
  const cube = { right, left, up, down, front, back, size: 16, format, gammaSpace: false };
  texture.gammaSpace = false;
  texture.lodGenerationScale = 1;
  texture.sphericalPolynomial = BABYLON.CubeMapToSphericalPolynomialTools
    .ConvertCubeMapToSphericalPolynomial({ ...cube, type: BABYLON.Constants.TEXTURETYPE_FLOAT });
  scene.environmentTexture = texture;
  Object.assign(scene.imageProcessingConfiguration, {
    toneMappingEnabled: true,
    toneMappingType: BABYLON.ImageProcessingConfiguration.TONEMAPPING_KHR_PBR_NEUTRAL,
  });
}

/** Put a soft pool of light behind the model, against which both black and white stand out. */
function addBackdrop(scene) {
  const texture = new BABYLON.DynamicTexture("backdrop", 512, scene, false);
  const context = texture.getContext();
  context.fillStyle = context.createRadialGradient(256, 240, 0, 256, 240, 390);
  BACKDROP.forEach((colour, index) => context.fillStyle.addColorStop(index / (BACKDROP.length - 1), colour));
  context.fillRect(0, 0, 512, 512);
  texture.update();
  scene.clearColor = BABYLON.Color4.FromHexString(`${BACKDROP[1]}ff`);
  new BABYLON.Layer("backdrop", null, scene, true).texture = texture;
}

/** Call this before a scene is made. `gltf` is the asset's JSON. */
function makeRoomForLights(engine, gltf) {
  const lights = (gltf.nodes ?? []).filter((node) => node.extensions?.KHR_lights_punctual);
  engine.disableUniformBuffers ||= lights.length > MOST_BUFFERED_LIGHTS;
}

function limitLights(scene) {
  for (const material of scene.materials) {
    material.maxSimultaneousLights = Math.min(material.maxSimultaneousLights, MOST_LIGHTS);
  }
}

/** Return about how much light the asset's own lights cast on the model, in lux. */
function illuminance(scene, { centre, radius }) {
  const of = (light) => {
    if (light instanceof BABYLON.DirectionalLight) return light.intensity;
    const position = light.parent?.getAbsolutePosition() ?? centre;
    return light.intensity / Math.max(BABYLON.Vector3.Distance(position, centre), radius / 2) ** 2;
  };
  return scene.lights.reduce((sum, light) => sum + (of(light) || 0), 0);
}

/**
 * Dim the asset's lights together, so that the brightest that they have been does not burn out.
 * glTF has them in lux and candela, and names no exposure. The graph still sees its own values.
 */
function exposeLights(scene, bounds) {
  let brightest = BRIGHTEST;
  for (const light of scene.lights) {
    const unexposed = light.getScaledIntensity.bind(light);
    light.getScaledIntensity = () => (unexposed() * BRIGHTEST) / brightest;
  }
  scene.onBeforeRenderObservable.add(() => {
    brightest = Math.max(brightest, illuminance(scene, bounds));
  });
  scene.environmentIntensity = 1 - 0.4 * Math.min(illuminance(scene, bounds) / BRIGHTEST, 1);
}

// Meshes one unit across that face +x with +z up. Each is indexed, and has positions, normals and colours.
import {
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  CircleGeometry,
  Color,
  ConeGeometry,
  LoadingManager,
  Mesh,
  type MeshStandardMaterial,
  type Object3D,
  OctahedronGeometry,
  PlaneGeometry,
  RingGeometry,
  SphereGeometry,
  TorusGeometry,
  Vector3,
} from "three";
import { type GLTFLoaderPlugin, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";
import { mergeGeometries, mergeVertices } from "three/addons/utils/BufferGeometryUtils.js";
import { addressOf, shapeFile } from "../api";

function faceted(corners: number[][], triangles: number[]): BufferGeometry {
  const positions = new Float32Array(triangles.flatMap((corner) => corners[corner]));
  const geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(positions, 3));
  geometry.computeVertexNormals();
  return geometry;
}

const ARROW = [
  [0.55, 0, 0],
  [-0.45, 0.32, 0],
  [-0.22, 0, 0],
  [-0.45, -0.32, 0],
];
const DART = [
  [0.55, 0, 0],
  [-0.45, 0.4, 0],
  [-0.25, 0, 0.12],
  [-0.45, -0.4, 0],
  [-0.25, 0, -0.12],
];

/** The flat form of each shape, and the solid one. */
const BUILT_IN: Record<string, (() => BufferGeometry)[]> = {
  circle: [() => new CircleGeometry(0.5, 20), () => new SphereGeometry(0.5, 14, 10)],
  square: [() => new PlaneGeometry(), () => new BoxGeometry()],
  arrow: [
    () => faceted(ARROW, [0, 1, 2, 0, 2, 3]),
    () => faceted(DART, [0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1, 1, 4, 2, 3, 2, 4]),
  ],
  triangle: [() => new CircleGeometry(0.58, 3), () => new ConeGeometry(0.35, 1, 10).rotateZ(-Math.PI / 2)],
  diamond: [() => new CircleGeometry(0.5, 4), () => new OctahedronGeometry(0.5)],
  ring: [() => new RingGeometry(0.4, 0.5, 32), () => new TorusGeometry(0.42, 0.08, 6, 20)],
};

function coloured(source: BufferGeometry, tint = new Color(1, 1, 1), linear = false): BufferGeometry {
  const loose = source.index ? source.toNonIndexed() : source;
  if (!loose.hasAttribute("normal")) loose.computeVertexNormals();
  const { count } = loose.getAttribute("position");
  const [point, color] = [new Vector3(), new Color()];
  const geometry = new BufferGeometry();
  for (const name of ["position", "normal", "color"]) {
    const [given, values] = [loose.getAttribute(name), new Float32Array(count * 3)];
    for (let vertex = 0; vertex < count; vertex++) {
      if (given) point.fromBufferAttribute(given, vertex);
      else point.set(1, 1, 1);
      if (name !== "color") point.toArray(values, vertex * 3);
      else if (linear)
        color
          .setFromVector3(point)
          .multiply(tint)
          .convertLinearToSRGB()
          .toArray(values, vertex * 3);
      else
        color
          .setFromVector3(point)
          .multiply(tint)
          .toArray(values, vertex * 3);
    }
    geometry.setAttribute(name, new BufferAttribute(values, 3));
  }
  return geometry;
}

export const isFile = (shape: string): boolean => !Object.hasOwn(BUILT_IN, shape);

export function builtInShape(name: string, solid: boolean): BufferGeometry {
  return mergeVertices(coloured(BUILT_IN[name][Number(solid)]()));
}

async function parseGltf(path: string, bytes: ArrayBuffer): Promise<Object3D> {
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const manager = new LoadingManager().setURLModifier((uri) =>
    uri.startsWith("data:") ? uri : addressOf(`page/shapes/${folder}${uri}`),
  );
  const noTextures = { name: "no_textures", loadTexture: () => Promise.resolve(null) } as unknown as GLTFLoaderPlugin;
  return (await new GLTFLoader(manager).register(() => noTextures).parseAsync(bytes, "")).scene;
}

/** Every mesh of an OBJ or glTF file, as one. */
export async function loadShape(path: string): Promise<BufferGeometry> {
  const bytes = await shapeFile(path);
  const isObj = /\.obj$/i.test(path);
  const root = isObj ? new OBJLoader().parse(new TextDecoder().decode(bytes)) : await parseGltf(path, bytes);
  const parts: BufferGeometry[] = [];
  root.updateMatrixWorld(true);
  root.traverse((node) => {
    if (!(node instanceof Mesh)) return;
    const tint = (node.material as MeshStandardMaterial).color;
    parts.push(coloured(node.geometry as BufferGeometry, tint, !isObj).applyMatrix4(node.matrixWorld));
  });
  if (parts.length === 0) throw new Error("it holds no triangles");
  // glTF says that a model faces +z.
  const geometry = mergeGeometries(parts)
    .rotateY(isObj ? 0 : Math.PI / 2)
    .rotateX(Math.PI / 2)
    .center();
  const size = geometry.boundingBox?.getSize(new Vector3()) ?? new Vector3();
  const scale = 1 / Math.max(size.x, size.y, size.z);
  if (!Number.isFinite(scale)) throw new Error("its vertices are missing or not numbers");
  return mergeVertices(geometry.scale(scale, scale, scale));
}

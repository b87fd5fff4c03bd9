import {
  Box3,
  MathUtils,
  Matrix4,
  MOUSE,
  OrthographicCamera,
  PerspectiveCamera,
  Plane,
  Ray,
  Raycaster,
  Sphere,
  TOUCH,
  Vector2,
  Vector3,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Plan } from "../model/plan";

const UP = { y: new Vector3(0, 1, 0), "-y": new Vector3(0, -1, 0), z: new Vector3(0, 0, 1) };
const FIELD_OF_VIEW = 35;
const MARGIN = 1.04;
const ZOOMS = { minZoom: 0.2, maxZoom: 1e5 };
/** The camera stays this far from a planet's centre, in radii. */
const LOWEST_ORBIT = 1.2;
/** How near the camera may come to being straight above or below, in radians. */
const POLE = 0.02;

/** The camera: pan and zoom in 2D, orbit in 3D. Pixels are CSS pixels from the canvas's top left. */
export class Lens {
  readonly camera: OrthographicCamera | PerspectiveCamera;
  readonly controls: OrbitControls;
  /** From the world to clip space. */
  readonly matrix = new Matrix4();
  readonly bounds = new Box3();
  readonly canvasSize = new Vector2(1, 1);
  /** Rises whenever `matrix` or the canvas's size changes. */
  version = 0;
  /** Whether the user has moved the camera since it was fitted. */
  moved = false;
  /** A ball that the camera is kept out of. */
  planet: Sphere | null = null;
  /** How far the scene reaches from its centre. */
  private radius = 1;

  constructor(
    readonly plan: Pick<Plan, "solid" | "up">,
    canvas: HTMLCanvasElement,
    private readonly onChange: () => void,
  ) {
    this.camera = plan.solid ? new PerspectiveCamera(FIELD_OF_VIEW) : new OrthographicCamera();
    this.camera.up.copy(UP[plan.up]);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.zoomSpeed = 2;
    if (!plan.solid) {
      Object.assign(this.controls, { enableRotate: false, zoomToCursor: true, ...ZOOMS });
      this.controls.mouseButtons.LEFT = MOUSE.PAN;
      this.controls.touches.ONE = TOUCH.PAN;
    }
    this.controls.addEventListener("change", onChange);
    this.controls.addEventListener("start", () => (this.moved = true));
  }

  /** How many pixels a unit of the world covers, at a clip-space w of 1. */
  get pixelsPerUnit(): number {
    return (this.camera.projectionMatrix.elements[5] * this.canvasSize.y) / 2;
  }

  /** The depths between which things fade; zero in 2D. */
  get hazeDepths(): [number, number] {
    const middle = this.camera.position.distanceTo(this.bounds.getCenter(new Vector3()));
    return this.plan.solid ? [Math.max(middle - 0.3 * this.radius, 0), middle + 1.2 * this.radius] : [0, 0];
  }

  /** Shows all of `bounds`, at a `zoom` of 1. A `round` scene, such as a planet, does not reach the corners of its box. */
  fit(bounds: Box3, round: boolean, zoom: number): void {
    const size = bounds.getSize(new Vector3());
    this.bounds.copy(bounds);
    this.radius = round ? 0.55 * Math.max(size.x, size.y, size.z) : 0.5 * size.length();
    const towardEye = new Vector3(0, 0, this.plan.up === "-y" ? -1 : 1);
    if (this.plan.solid)
      towardEye.set(0.45, 0.35, 1).applyAxisAngle(new Vector3(1, 0, 0), { y: 0, "-y": Math.PI, z: 1.3 }[this.plan.up]);
    const narrowness = Math.min(this.canvasSize.x / this.canvasSize.y, 1);
    const distance = this.radius / Math.sin(MathUtils.degToRad(FIELD_OF_VIEW / 2)) / narrowness;
    bounds.getCenter(this.controls.target);
    this.camera.position
      .copy(this.controls.target)
      .addScaledVector(towardEye.normalize(), this.plan.solid ? distance / zoom : distance);
    this.camera.zoom = this.plan.solid ? 1 : zoom;
    this.controls.update();
    this.moved = false;
    this.onChange();
  }

  centreOn(point: Vector3): void {
    const shift = point.clone().sub(this.controls.target);
    this.controls.target.add(shift);
    this.camera.position.add(shift);
    this.moved = true;
  }

  /** Moves the view by so many pixels, to the right and down. */
  panBy(x: number, y: number): void {
    const { camera, controls } = this;
    const depth = this.plan.solid ? camera.position.distanceTo(controls.target) : 1;
    const shift = new Vector3(x, -y, 0).applyQuaternion(camera.quaternion).multiplyScalar(depth / this.pixelsPerUnit);
    this.centreOn(shift.add(controls.target));
    this.noteMove();
  }

  /** Takes the camera round its target by so many radians, to the right and down. */
  orbitBy(right: number, down: number): void {
    const { position, up } = this.camera;
    const offset = position.clone().sub(this.controls.target);
    const fromTop = offset.angleTo(up);
    const tilt = MathUtils.clamp(fromTop + down, POLE, Math.PI - POLE) - fromTop;
    offset.applyAxisAngle(up.clone().cross(offset).normalize(), tilt).applyAxisAngle(up, right);
    position.addVectors(this.controls.target, offset);
    this.noteMove();
  }

  zoomBy(factor: number): void {
    const { camera } = this;
    if (this.plan.solid) camera.position.lerp(this.controls.target, 1 - 1 / factor);
    else camera.zoom = MathUtils.clamp(camera.zoom * factor, ZOOMS.minZoom, ZOOMS.maxZoom);
    this.noteMove();
  }

  private noteMove(): void {
    this.moved = true;
    this.controls.update();
    this.refresh(this.canvasSize.x, this.canvasSize.y);
    this.onChange();
  }

  /** Backs the camera away along its line of sight. */
  private keepAbovePlanet(): void {
    const { camera, planet } = this;
    const orbit = planet && new Sphere(planet.center, LOWEST_ORBIT * planet.radius);
    if (!orbit?.containsPoint(camera.position)) return;
    const backward = new Ray(camera.position.clone(), camera.getWorldDirection(new Vector3()).negate());
    backward.intersectSphere(orbit, camera.position);
  }

  /** Call it before each picture. */
  refresh(width: number, height: number): void {
    const { camera } = this;
    const aspect = width / height;
    this.keepAbovePlanet();
    const reach = camera.position.distanceTo(this.bounds.getCenter(new Vector3())) + 4 * this.radius;
    if (camera instanceof PerspectiveCamera) {
      Object.assign(camera, { aspect, near: camera.position.distanceTo(this.controls.target) / 50, far: reach });
    } else {
      const size = this.bounds.getSize(new Vector3());
      const half = (MARGIN * Math.max(size.y, size.x / aspect)) / 2;
      Object.assign(camera, {
        left: -half * aspect,
        right: half * aspect,
        top: half,
        bottom: -half,
        near: 0,
        far: reach,
      });
    }
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
    const matrix = new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
    if (!matrix.equals(this.matrix) || width !== this.canvasSize.x || height !== this.canvasSize.y) this.version++;
    this.matrix.copy(matrix);
    this.canvasSize.set(width, height);
  }

  /** Sets `out` to a point's pixel, with the pixels that a unit covers there as z: negative behind the camera. */
  project(x: number, y: number, z: number, out: Vector3): Vector3 {
    const m = this.matrix.elements;
    const w = m[3] * x + m[7] * y + m[11] * z + m[15];
    out.x = (0.5 + (m[0] * x + m[4] * y + m[8] * z + m[12]) / (2 * w)) * this.canvasSize.x;
    out.y = (0.5 - (m[1] * x + m[5] * y + m[9] * z + m[13]) / (2 * w)) * this.canvasSize.y;
    out.z = this.pixelsPerUnit / w;
    return out;
  }

  rayThrough(pixel: Vector2): Ray {
    const caster = new Raycaster();
    caster.setFromCamera(
      new Vector2((2 * pixel.x) / this.canvasSize.x - 1, 1 - (2 * pixel.y) / this.canvasSize.y),
      this.camera,
    );
    return caster.ray;
  }

  /** The point of the plane z = 0 under a pixel. */
  groundAt(pixel: Vector2): Vector3 | null {
    return this.rayThrough(pixel).intersectPlane(new Plane(UP.z, 0), new Vector3());
  }
}

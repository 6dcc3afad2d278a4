import { bounds, centre, rectangle, rotated } from "../words/geometry";
import type { Outline, Point } from "../words/word";

const MOST_ZOOM = 40;
/** A word is shown at least this many pixels high when the view follows it. */
const READABLE = 20;

/** Which part of the photo is on screen, and which way up. Screen points are CSS pixels. */
export class View {
  scale = 1;
  /** Radians by which the photo is turned clockwise. */
  angle = 0;
  x = 0;
  y = 0;
  width = 1;
  height = 1;
  /** The photo's width and height. */
  size: Point = [1, 1];

  get middle(): Point {
    return [this.width / 2, this.height / 2];
  }

  /** The corners of the screen, in the photo. */
  get seen(): Outline {
    return rectangle([0, 0], [this.width, this.height]).map((point) => this.toPhoto(point));
  }

  toScreen(point: Point): Point {
    const [x, y] = this.angle ? rotated(point, this.angle) : point;
    return [x * this.scale + this.x, y * this.scale + this.y];
  }

  toPhoto([x, y]: Point): Point {
    return rotated([(x - this.x) / this.scale, (y - this.y) / this.scale], -this.angle);
  }

  pan(dx: number, dy: number): void {
    this.x += dx;
    this.y += dy;
  }

  /** The photo point under `anchor` stays there. */
  zoom(factor: number, anchor = this.middle): void {
    const held = this.toPhoto(anchor);
    const least = this.fitting(rectangle([0, 0], this.size)) / 2;
    this.scale = Math.min(Math.max(this.scale * factor, least), MOST_ZOOM);
    this.put(held, anchor);
  }

  turnTo(angle: number): void {
    const held = this.toPhoto(this.middle);
    this.angle = angle;
    this.put(held, this.middle);
  }

  fit(): void {
    const photo = rectangle([0, 0], this.size);
    this.angle = 0;
    this.scale = this.fitting(photo) * 0.96;
    this.put(centre(photo), this.middle);
  }

  /** Move as little as needed for this outline to be in view and, with `zoom`, readable. */
  reveal(points: Outline, zoom: boolean): void {
    const box = bounds(points.map((point) => this.toScreen(point)));
    const thickness = Math.max(
      Math.min(box.right - box.left, box.bottom - box.top) / this.scale,
      1,
    );
    const scale = Math.min(
      Math.max(this.scale, zoom ? READABLE / thickness : 0),
      this.fitting(points) * 0.95,
      MOST_ZOOM,
    );
    const inView =
      box.left >= 0 && box.top >= 0 && box.right <= this.width && box.bottom <= this.height;
    if (scale === this.scale && inView) return;
    this.scale = scale;
    this.put(centre(points), this.middle);
  }

  private fitting(points: Outline): number {
    const box = bounds(points.map((point) => rotated(point, this.angle)));
    return Math.min(this.width / (box.right - box.left), this.height / (box.bottom - box.top));
  }

  private put(photo: Point, screen: Point): void {
    const [x, y] = this.toScreen(photo);
    this.pan(screen[0] - x, screen[1] - y);
  }
}

import { make } from "../dom";
import { straighten } from "../words/crop";
import { bounds } from "../words/geometry";
import type { Photo } from "../words/job";
import type { Outline, Point } from "../words/word";
import type { View } from "./view";

/** A larger word is cut from a reduced copy: on screen that looks the same, and keeps up. */
const CROP_PIXELS = 400_000;
const SETTLED = 120;

function imageOf(url: string | null): HTMLImageElement {
  // As the later fetch does, or that would find a cached answer that it may not read.
  return make("img", url ? { crossOrigin: "anonymous", src: url } : {});
}

/** Where a bucket does not let pages read its files, the server passes them on. */
async function decoded(image: HTMLImageElement): Promise<void> {
  await image.decode().catch(() => {
    image.src = `${new URL(image.src).pathname}?relay=true`;
    return image.decode();
  });
}

/** The photo: an image to look at, and its pixels to cut words from. */
export class Picture {
  readonly element = make("div", { className: "photo" });
  private image = make("img");
  private early: HTMLImageElement | null = null;
  /** Of a huge photo the image is a preview, and this shows the part in view at full sharpness. */
  private readonly detail = make("canvas");
  private readonly scratch = new OffscreenCanvas(1, 1).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  private bitmap: ImageBitmap | null = null;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly onPixels: () => void) {}

  /** Fetch and decode a photo before it is wanted. */
  prefetch({ preview }: Photo): void {
    this.early = preview ? imageOf(preview) : null;
    if (this.early) decoded(this.early).catch(() => {});
  }

  show({ photo, preview }: Photo, [width, height]: Point): void {
    const early = this.early?.getAttribute("src")?.split("?")[0] === preview && this.early;
    const image = early || imageOf(preview);
    this.image = Object.assign(image, { alt: "", draggable: false, width, height });
    this.bitmap?.close();
    [this.bitmap, this.early, this.detail.width] = [null, null, 0];
    this.element.replaceChildren(image, this.detail);
    if (photo) this.decode(photo, image).catch(() => {});
  }

  /** From the file, not the image element, so that it is decoded off the page's thread. */
  private async decode(url: string, image: HTMLImageElement): Promise<void> {
    await decoded(image);
    const file = await fetch(url + new URL(image.src).search);
    const bitmap = await createImageBitmap(await file.blob());
    if (image !== this.image) return bitmap.close();
    this.bitmap = bitmap;
    this.onPixels();
  }

  place(view: View): void {
    const { x, y, scale, angle } = view;
    this.element.style.transform = `translate(${x}px, ${y}px) scale(${scale}) rotate(${angle}rad)`;
    clearTimeout(this.timer);
    const wanted = scale * devicePixelRatio;
    const shown = this.image.naturalWidth / this.image.width;
    if (shown < 1 && wanted > shown)
      this.timer = setTimeout(() => this.sharpen(view.seen, wanted), SETTLED);
  }

  private sharpen(seen: Outline, scale: number): void {
    const region = this.region(seen);
    if (!(this.bitmap && region)) return;
    const [left, top, width, height] = region;
    const size = [width, height].map((side) => Math.ceil(side * Math.min(scale, 1))) as [
      number,
      number,
    ];
    [this.detail.width, this.detail.height] = size;
    this.detail.getContext("2d")?.drawImage(this.bitmap, ...region, 0, 0, ...size);
    Object.assign(this.detail.style, {
      left: `${left}px`,
      top: `${top}px`,
      width: `${width}px`,
      height: `${height}px`,
    });
  }

  /** Whole pixels of the photo around these points, if there are any. */
  private region(
    points: Outline,
  ): [left: number, top: number, width: number, height: number] | null {
    const box = bounds(points);
    const [left, top] = [
      Math.max(Math.floor(box.left) - 1, 0),
      Math.max(Math.floor(box.top) - 1, 0),
    ];
    const width = Math.min(Math.ceil(box.right) + 1, this.image.width) - left;
    const height = Math.min(Math.ceil(box.bottom) + 1, this.image.height) - top;
    return width > 0 && height > 0 ? [left, top, width, height] : null;
  }

  /** Draw a word's straightened crop. False if the photo's pixels are not here. */
  crop(points: Outline, canvas: HTMLCanvasElement): boolean {
    const region = this.region(points);
    if (!(this.bitmap && region)) {
      canvas.width = 0;
      return false;
    }
    const [left, top, width, height] = region;
    const box = bounds(points);
    const scale = Math.min(
      Math.sqrt(CROP_PIXELS / ((box.right - box.left) * (box.bottom - box.top))),
      1,
    );
    const size = [Math.ceil(width * scale), Math.ceil(height * scale)] as const;
    [this.scratch.canvas.width, this.scratch.canvas.height] = size;
    this.scratch.drawImage(this.bitmap, ...region, 0, 0, ...size);
    const within = points.map(([x, y]): Point => [(x - left) * scale, (y - top) * scale]);
    const cut = straighten(this.scratch.getImageData(0, 0, ...size), within);
    Object.assign(canvas, { width: cut.width, height: cut.height });
    canvas.getContext("2d")?.putImageData(new ImageData(cut.data, cut.width), 0, 0);
    return true;
  }
}

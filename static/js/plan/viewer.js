// Pans and zooms a picture: one finger or two, the wheel, or the keyboard.

const MOST_ZOOM = 16;
const TAP_SLOP = 8;

export class Viewer {
  // `onMove` is called after each change of view, and `onTap` with a spot as fractions of the picture.
  constructor(root, { onMove, onTap }) {
    Object.assign(this, { root, onMove, onTap, picture: root.querySelector("img"), fingers: new Map() });
    root.onpointerdown = (event) => this.down(event);
    root.onpointermove = (event) => this.move(event);
    root.onpointerup = root.onpointercancel = (event) => this.up(event);
    root.onkeydown = (event) => this.key(event);
    root.onwheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), this.within(event));
    };
    new ResizeObserver(() => this.picture.naturalWidth && this.fit()).observe(root);
  }

  async show(src) {
    await new Promise((onload, onerror) => Object.assign(this.picture, { onload, onerror, src }));
    this.fit();
  }

  get centre() {
    return { x: this.root.clientWidth / 2, y: this.root.clientHeight / 2 };
  }

  get size() {
    return { x: this.picture.naturalWidth * this.scale, y: this.picture.naturalHeight * this.scale };
  }

  fit() {
    const { naturalWidth, naturalHeight } = this.picture;
    this.scale = this.least = Math.min(this.root.clientWidth / naturalWidth, this.root.clientHeight / naturalHeight);
    this.lookAt({ x: 0.5, y: 0.5 });
  }

  lookAt(spot) {
    this.moveTo(this.centre.x - spot.x * this.size.x, this.centre.y - spot.y * this.size.y);
  }

  // Any part of the picture can be brought to the centre, but it can never be lost off the edge.
  moveTo(x, y) {
    const hold = (value, axis) => Math.min(this.centre[axis], Math.max(this.centre[axis] - this.size[axis], value));
    this.origin = { x: hold(x, "x"), y: hold(y, "y") };
    this.picture.style.transform = `translate(${this.origin.x}px, ${this.origin.y}px) scale(${this.scale})`;
    this.onMove();
  }

  zoom(factor, about = this.centre) {
    const spot = this.spotAt(about);
    this.scale = Math.min(this.least * MOST_ZOOM, Math.max(this.least, this.scale * factor));
    this.moveTo(about.x - spot.x * this.size.x, about.y - spot.y * this.size.y);
  }

  spotAt({ x, y }) {
    return { x: (x - this.origin.x) / this.size.x, y: (y - this.origin.y) / this.size.y };
  }

  placeOf({ x, y }) {
    return { x: this.origin.x + x * this.size.x, y: this.origin.y + y * this.size.y };
  }

  within({ clientX, clientY }) {
    const box = this.root.getBoundingClientRect();
    return { x: clientX - box.left - this.root.clientLeft, y: clientY - box.top - this.root.clientTop };
  }

  // The middle of the fingers, and how far apart they are.
  grip() {
    const [a, b = a] = this.fingers.values();
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) };
  }

  down(event) {
    if (!this.origin) return;
    this.root.setPointerCapture(event.pointerId);
    this.fingers.set(event.pointerId, this.within(event));
    this.travel = this.fingers.size > 1 ? Infinity : 0;
  }

  move(event) {
    if (!this.fingers.has(event.pointerId)) return;
    const before = this.grip();
    this.fingers.set(event.pointerId, this.within(event));
    const after = this.grip();
    this.travel += Math.hypot(after.x - before.x, after.y - before.y);
    this.moveTo(this.origin.x + after.x - before.x, this.origin.y + after.y - before.y);
    if (before.spread && after.spread) this.zoom(after.spread / before.spread, after);
  }

  up(event) {
    const tapped = this.fingers.delete(event.pointerId) && event.type === "pointerup" && this.travel < TAP_SLOP;
    if (tapped) this.onTap(this.spotAt(this.within(event)));
  }

  key(event) {
    const step = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] }[event.key];
    const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[event.key];
    if (!this.origin || !(step || factor)) return;
    event.preventDefault();
    if (step) this.moveTo(this.origin.x + step[0], this.origin.y + step[1]);
    else this.zoom(factor);
  }
}

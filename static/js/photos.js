// The photos of one entry. Originals are sent as they are: a canvas would alter or lose them.

import { Failure, sendPhoto, sitePath } from "./api.js";
import { Mistake, element } from "./dom.js";

export class PhotoPicker {
  constructor(root, { site, photoLimit }) {
    Object.assign(this, { root, site, photoLimit, photos: [] });
    for (const input of root.querySelectorAll("input")) {
      input.addEventListener("change", () => {
        this.take([...input.files]);
        input.value = "";
      });
    }
  }

  take(files) {
    const fits = (file) => file.size > 0 && file.size <= this.photoLimit;
    files.filter(fits).forEach((file) => this.show({ file }, URL.createObjectURL(file)));
    const left = files.filter((file) => !fits(file)).map((file) => file.name);
    const error = this.root.querySelector(".error");
    error.hidden = !left.length;
    error.textContent = `Not added, being empty or over ${this.photoLimit / 2 ** 20} MB: ${left.join(", ")}`;
  }

  keep(digest) {
    this.show({ digest }, `/api/v1${sitePath(this.site.id)}/photos/${digest}/preview?size=thumbnail`);
  }

  show(photo, src) {
    const name = photo.file?.name ?? "Photo";
    const picture = element("img", { src, alt: name });
    // Most browsers cannot draw HEIC. The server can.
    picture.onerror = () => picture.replaceWith(element("span", { className: "blank" }, name));
    const remove = element("button", { type: "button", className: "quiet small" }, "Remove");
    const item = element("li", {}, picture, remove);
    remove.onclick = () => {
      this.photos = this.photos.filter((other) => other !== photo);
      item.remove();
    };
    this.photos.push(photo);
    this.root.querySelector(".gallery").append(item);
  }

  unsent() {
    return this.photos.filter((photo) => !photo.digest);
  }

  // A photo that has arrived is not sent again on a retry.
  async send(csrf, announce) {
    for (const photo of this.unsent()) {
      announce();
      try {
        photo.digest = await sendPhoto(this.site.id, photo.file, csrf);
      } catch (error) {
        if (error instanceof Failure && ![413, 422].includes(error.status)) throw error;
        const reason = error.faults?.[0]?.message ?? error.message;
        throw new Mistake(this.root, photo.file.name, `${reason} Remove it, or add it again.`);
      }
    }
    return [...new Set(this.photos.map((photo) => photo.digest))];
  }
}

// The tree as a picture for a slide: seen first, cut to a depth, and saved as SVG or PNG.

import { modelPath, request, save } from "../api.js";
import { ask } from "../dialog.js";
import { el } from "../dom.js";
import { exportName } from "../format.js";
import { alertBox, field, select, showFailure } from "../widgets.js";

const LEGIBLE_LEAVES = 10; // side by side on a slide
const LEGIBLE_DEPTH = 3;
const DEEPEST_OFFERED = 30;
const PNG_SCALE = 2;
const LONGEST_SIDE = 8000; // pixels; a browser refuses a much larger canvas

export async function choosePicture(model, options) {
  const deepest = Math.max(1, Math.min(model.depth, DEEPEST_OFFERED));
  const levels = Array.from({ length: deepest }, (_, at) => [at + 1, String(at + 1)]);
  const depth = select({ onchange: () => draw() }, levels);
  depth.value = model.leaves > LEGIBLE_LEAVES ? Math.min(LEGIBLE_DEPTH, deepest) : deepest;
  const kind = select({}, Object.entries({ png: "PNG", svg: "SVG" }));
  const [image, alert] = [el("img.picture", { alt: "The tree, as it will be saved" }), alertBox()];
  let drawing;

  function draw() {
    const query = { format: "svg", depth: depth.value, ...options };
    const asked = request(modelPath(model.id, "/export"), { query, accept: "*/*" });
    const mine = asked.then(async (response) => {
      const blob = await response.blob();
      if (mine !== drawing) return blob;
      showFailure(alert, null);
      URL.revokeObjectURL(image.src);
      image.src = URL.createObjectURL(blob);
      return blob;
    });
    mine.catch((error) => showFailure(alert, error));
    drawing = mine;
  }

  draw();
  await ask({
    title: "Save a picture of the tree",
    content: [el("div.fields", field("Depth", depth), field("Format", kind)), alert, image],
    confirm: "Save picture",
    async onConfirm() {
      const blob = await drawing;
      save(exportName(model, kind.value), kind.value === "svg" ? blob : await asPng(image));
    },
  });
  URL.revokeObjectURL(image.src);
}

async function asPng(image) {
  await image.decode();
  const { naturalWidth: width, naturalHeight: height } = image;
  const scale = Math.min(PNG_SCALE, LONGEST_SIDE / Math.max(width, height));
  const canvas = el("canvas", {
    width: Math.ceil(width * scale),
    height: Math.ceil(height * scale),
  });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

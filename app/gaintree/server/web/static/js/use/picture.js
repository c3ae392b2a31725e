// The tree as a picture for a slide: seen first, cut to a depth, and saved as SVG or PNG.

import { alertBox, clearFailure, showFailure } from "../alerts.js";
import { modelPath, request, saveBlob } from "../api.js";
import { ask } from "../dialog.js";
import { el } from "../dom.js";
import { exportName } from "../format.js";
import { clamp } from "../util.js";
import { field, select } from "../widgets.js";

const LEGIBLE_LEAVES = 10; // side by side on a slide
const LEGIBLE_DEPTH = 3;
const DEEPEST_OFFERED = 30;
const PNG_SCALE = 2;
const LONGEST_SIDE = 8000; // pixels; a browser refuses a much larger canvas

export async function choosePicture(model, query) {
  const depth = depthMenu(model);
  const format = select({}, Object.entries({ png: "PNG", svg: "SVG" }));
  const image = el("img.picture", { alt: "The tree, as it will be saved" });
  const alert = alertBox();
  let latestSvg; // a promise of it

  async function draw() {
    const thisSvg = fetchSvg(model, { depth: depth.value, ...query });
    latestSvg = thisSvg;
    try {
      const blob = await thisSvg;
      if (thisSvg !== latestSvg) return; // another depth has been chosen since
      clearFailure(alert);
      URL.revokeObjectURL(image.src);
      image.src = URL.createObjectURL(blob);
    } catch (error) {
      showFailure(alert, error);
    }
  }

  depth.addEventListener("change", draw);
  draw();
  await ask({
    title: "Save a picture of the tree",
    content: [el("div.fields", field("Depth", depth), field("Format", format)), alert, image],
    confirm: "Save picture",
    async onConfirm() {
      const blob = await latestSvg;
      saveBlob(exportName(model, format.value), format.value === "svg" ? blob : await asPng(image));
    },
  });
  URL.revokeObjectURL(image.src);
}

function depthMenu(model) {
  const deepest = clamp(model.depth, 1, DEEPEST_OFFERED);
  const entries = Array.from({ length: deepest }, (_, index) => [index + 1, String(index + 1)]);
  const menu = select({}, entries);
  menu.value = model.leaves > LEGIBLE_LEAVES ? Math.min(LEGIBLE_DEPTH, deepest) : deepest;
  return menu;
}

async function fetchSvg(model, query) {
  const options = { query: { format: "svg", ...query }, accept: "*/*" };
  const response = await request(modelPath(model.id, "/export"), options);
  return response.blob();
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

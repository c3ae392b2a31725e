// Taking a file that is dragged onto an element.

export function acceptDrops(element, onFile) {
  element.addEventListener("dragover", (event) => {
    element.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
  });
  element.addEventListener("dragleave", () => element.classList.remove("dropping"));
  element.addEventListener("drop", (event) => {
    element.classList.remove("dropping");
    const [file] = event.dataTransfer.files;
    if (file) onFile(file);
  });
  return element;
}

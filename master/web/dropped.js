// The files that a user drops or picks, each with its path inside the folder that was chosen.

/**
 * One with no `file` is known only from the master.
 * @typedef {{path: string, size: number, sha256?: string, file?: File}} UploadFile
 */

/** @param {string} path */
const isHidden = (path) => /(^|\/)\./.test(path);

/** @param {FileSystemDirectoryEntry} folder @returns {Promise<FileSystemEntry[]>} */
async function childrenOf(folder) {
  const reader = folder.createReader(), children = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) {
      return children;
    }
    children.push(...batch);
  }
}

/** @param {FileSystemEntry} entry @param {UploadFile[]} found */
async function walk(entry, found) {
  if (isHidden(entry.name)) {
    return;
  }
  if (entry.isDirectory) {
    for (const child of await childrenOf(/** @type {FileSystemDirectoryEntry} */ (entry))) {
      await walk(child, found);
    }
    return;
  }
  /** @type {File} */
  const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
  found.push({ path: entry.fullPath.slice(1), size: file.size, file });
}

/** @param {Iterable<File>} files @returns {UploadFile[]} */
export function pickedFiles(files) {
  return [...files].map((file) => ({ path: file.webkitRelativePath || file.name, size: file.size, file }))
    .filter(({ path }) => !isHidden(path));
}

/** @param {DataTransfer} transfer It is emptied once its event has been handled. */
async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry());
  if (!entries.some((entry) => entry && entry.isDirectory)) {
    return pickedFiles(transfer.files);
  }
  /** @type {UploadFile[]} */
  const found = [];
  for (const entry of entries) {
    await (entry && walk(entry, found));
  }
  return found;
}

/**
 * Makes the whole window a target.
 * @param {(files: Promise<UploadFile[]>) => void} onDrop
 */
export function acceptDrops(onDrop) {
  let depth = 0;
  /** @param {number} step @returns {(event: DragEvent) => void} */
  const follow = (step) => (event) => {
    if (event.dataTransfer && event.dataTransfer.types.includes("Files")) {
      event.preventDefault();
      depth = event.type === "drop" ? 0 : Math.max(depth + step, 0);
      document.body.classList.toggle("dropping", depth > 0);
      if (event.type === "drop") {
        onDrop(droppedFiles(event.dataTransfer));
      }
    }
  };
  addEventListener("dragenter", follow(1));
  addEventListener("dragleave", follow(-1));
  addEventListener("dragover", follow(0));
  addEventListener("drop", follow(0));
}

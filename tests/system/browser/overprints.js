// Finds text that is drawn over other text, out of its panel, or off the page.

function intersection(a, b) {
  const [left, right] = [Math.max(a.left, b.left), Math.min(a.right, b.right)];
  const [top, bottom] = [Math.max(a.top, b.top), Math.min(a.bottom, b.bottom)];
  return right - left > 1 && bottom - top > 3 ? { left, right, top, bottom } : null;
}

function visibleBoxes(text) {
  const range = document.createRange();
  range.selectNode(text);
  let boxes = [...range.getClientRects()];
  for (let parent = text.parentElement; parent !== document.body; parent = parent.parentElement) {
    if (getComputedStyle(parent).overflowX !== "visible" && !parent.matches(".panel")) {
      boxes = boxes.map((box) => intersection(box, parent.getBoundingClientRect())).filter(Boolean);
    }
  }
  return boxes;
}

export function overprints() {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), seen = [], faults = [];
  for (let text; (text = walker.nextNode());) {
    const parent = text.parentElement;
    if (!text.data.trim() || !parent.checkVisibility() || parent.closest("#messages, .unseen, .absence")) {
      continue;
    }
    const bounds = parent.closest("td, button, .button, .panel, body").getBoundingClientRect();
    for (const box of visibleBoxes(text)) {
      if (box.left < bounds.left - 1 || box.right > bounds.right + 1 || box.bottom > bounds.bottom + 1) {
        faults.push(`${text.data} sticks out`);
      }
      faults.push(...seen.filter((other) => other.text !== text && intersection(other.box, box))
        .map((other) => `${text.data} covers ${other.text.data}`));
      seen.push({ text, box });
    }
  }
  const { scrollWidth, clientWidth } = document.documentElement;
  return scrollWidth > clientWidth ? [...faults, "the page scrolls sideways"] : faults;
}

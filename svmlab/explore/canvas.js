// Shows the picture that Python drew, and reports drags and clicks in the picture's own pixels.
const SLACK = 4; // a press that moves no further than this is a click

function render({ model, el }) {
  el.classList.add("svmlab-canvas");
  const show = () => (el.innerHTML = model.get("svg"));
  show();

  // One report is in flight at a time, and a newer drag replaces one that is waiting, so a slow fit builds no backlog.
  const waiting = [];
  let busy = false;
  function sendNext() {
    busy = waiting.length > 0;
    if (busy) model.send(waiting.shift());
  }
  function report(kind, grip, event) {
    const toPicture = el.firstElementChild.getScreenCTM().inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPicture);
    const last = waiting.at(-1);
    if (kind === "drag" && last?.kind === "drag" && last.grip === grip) waiting.pop();
    waiting.push({ kind, grip, pixel: [x, y] });
    if (!busy) sendNext();
  }

  function nearestGrip({ clientX, clientY }) {
    const distance = (grip) => {
      const box = grip.getBoundingClientRect();
      return Math.hypot(box.x + box.width / 2 - clientX, box.y + box.height / 2 - clientY);
    };
    const grips = document.elementsFromPoint(clientX, clientY).filter((found) => found.dataset.grip);
    return grips.length ? Number(grips.sort((a, b) => distance(a) - distance(b))[0].dataset.grip) : null;
  }

  let press = null;
  el.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    press = { grip: nearestGrip(event), x: event.clientX, y: event.clientY, moved: false };
    el.setPointerCapture(event.pointerId); // the marks are replaced under the pointer, but el stays
  });
  el.addEventListener("pointermove", (event) => {
    if (!press || !event.isPrimary) return;
    press.moved ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > SLACK;
    if (!press.moved || press.grip === null) return;
    el.classList.add("dragging");
    report("drag", press.grip, event);
  });
  el.addEventListener("pointerup", (event) => {
    if (press && !press.moved) report("click", press.grip, event);
  });
  el.addEventListener("lostpointercapture", () => {
    press = null;
    el.classList.remove("dragging");
  });
  // A finger on a grip drags it; anywhere else it scrolls the page.
  el.addEventListener("touchstart", (event) => event.target.dataset.grip && event.preventDefault(), { passive: false });

  model.on("change:svg", show);
  model.on("msg:custom", sendNext);
  return () => {
    model.off("change:svg", show);
    model.off("msg:custom", sendNext);
  };
}

export default { render };

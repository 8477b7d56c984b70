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
  function report(kind, grip, [x, y]) {
    const last = waiting.at(-1);
    if (kind !== "click" && last?.kind === kind && last.grip === grip) {
      waiting.pop();
      if (kind === "pan") [x, y] = [x + last.pixel[0], y + last.pixel[1]]; // pans are movements, and add up
    }
    waiting.push({ kind, grip, pixel: [x, y] });
    if (!busy) sendNext();
  }

  function pixel({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(el.firstElementChild.getScreenCTM().inverse());
    return [x, y];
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
    press = { grip: nearestGrip(event), pan: event.target.dataset.pan, at: pixel(event), moved: false };
    el.setPointerCapture(event.pointerId); // the marks are replaced under the pointer, but el stays
  });
  el.addEventListener("pointermove", (event) => {
    if (!press || !event.isPrimary) return;
    const at = pixel(event);
    const movement = [at[0] - press.at[0], at[1] - press.at[1]];
    press.moved ||= Math.hypot(...movement) > SLACK;
    if (!press.moved) return;
    press.at = at;
    if (press.pan) report("pan", null, movement);
    else if (press.grip !== null) report("drag", press.grip, at);
    el.classList.toggle("dragging", press.grip !== null);
  });
  el.addEventListener("pointerup", (event) => {
    if (press && !press.moved) report("click", press.grip, pixel(event));
  });
  el.addEventListener("lostpointercapture", () => {
    press = null;
    el.classList.remove("dragging");
  });
  // A finger on a grip drags it; anywhere else it scrolls the page.
  const holdPage = (event) => event.target.matches("[data-grip], [data-pan]") && event.preventDefault();
  el.addEventListener("touchstart", holdPage, { passive: false });

  model.on("change:svg", show);
  model.on("msg:custom", sendNext);
  return () => {
    model.off("change:svg", show);
    model.off("msg:custom", sendNext);
  };
}

export default { render };

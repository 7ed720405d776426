// Shows the plot of a LivePlot. template.py draws it, and names the parts that change.

const TAP_PIXELS = 4
const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}
const KEY_HELP = {
  tap: " Arrow keys move a cursor, and Enter clicks.",
  drag: " Arrow keys move a cursor. Enter picks up and drops.",
}

export function render({model, el}) {
  el.innerHTML = `
    <div class="title" style="padding: 4px 0 0 46px; line-height: 1.25; overflow-wrap: anywhere"></div>
    <div class="plot" style="flex: 1; min-height: 0; transition: color 1ms;
      opacity: var(--plot-opacity)"></div>
    <div hidden style="position: absolute; width: 16px; height: 16px; margin: -10px;
      border: 2px solid; border-radius: 50%; pointer-events: none"></div>
    <div aria-live="polite" style="position: absolute; clip-path: inset(50%); top: 0"></div>`
  el.style.cssText += "position: relative; height: 100%; width: 100%; display: flex; flex-direction: column"
  const [title, container, cursor, live_region] = el.children
  let shown = null
  let queue = Promise.resolve()
  const enqueue = (step) => (queue = queue.then(step).catch(console.error))
  const send = (event, {x, y}) => isFinite(x + y) && model.send_msg({event, x, y})

  async function apply_pending_update() {
    const {drawing, changes} = model
    if (!drawing.revision) return
    if (shown?.revision !== drawing.revision) {
      remove_plot()
      shown = await draw_plot(drawing, container, send)
      title.style.fontSize = `${13 * drawing.text_scale}px`
      if (model.awaited) send("drawn", {x: 0, y: 0})
    }
    const latest = changes.revision === shown.revision ? changes : drawing
    if (latest === changes) set_properties(shown.document, changes.parts)
    title.textContent = latest.title
    container.ariaLabel = latest.description + (KEY_HELP[drawing.keys] ?? "")
  }

  function remove_plot() {
    if (!shown) return
    shown.view.remove()
    Bokeh.documents.splice(Bokeh.documents.indexOf(shown.document), 1)
    shown = null
  }

  const update_theme = () => shown && apply_text_color(shown.view.model, container)
  container.addEventListener("transitionend", update_theme) // the inherited colour has changed
  new ResizeObserver(update_theme).observe(container) // it may have changed while hidden
  bind_keyboard(container, cursor, live_region, send, () => ({...shown, keys: model.drawing.keys}))
  model.on(["drawing", "changes"], () => enqueue(apply_pending_update))
  model.on("remove", () => enqueue(remove_plot))
  enqueue(apply_pending_update)
}

async function draw_plot({revision, template, parts, keys}, container, send) {
  const document = Bokeh.require("document").Document.from_json(JSON.parse(template))
  const [plot] = document.roots()
  set_properties(document, parts, {reset_zoom: true})
  apply_text_color(plot, container)
  // On a touch screen, a swipe over any other figure scrolls the page.
  const touch = keys === "drag" ? "pinch-zoom" : "pan-y pinch-zoom"
  const views = await Bokeh.embed.add_document_standalone(document, container)
  const view = views.get(plot)
  view.canvas_view.events_el.style.touchAction = touch
  bind_pointer(view, send, keys === "drag")
  Object.assign(container, {role: keys ? "application" : "img", tabIndex: keys ? 0 : -1, view})
  return {revision, document, view}
}

function set_properties(document, parts, {reset_zoom} = {}) {
  for (const [name, {...properties}] of Object.entries(parts)) {
    const part = document.get_model_by_name(name) // null for a legend that HoloViews left out
    if (properties.major_label_overrides) {
      properties.major_label_overrides = new Map(properties.major_label_overrides)
      properties.major_label_text_font_size = part.tags[+(properties.major_label_overrides.size > 25)]
    }
    if (name.endsWith("_range")) {
      const zoomed = part.start !== part.reset_start || part.end !== part.reset_end
      if (reset_zoom || !zoomed) part.setv({start: properties.reset_start, end: properties.reset_end})
    }
    part?.setv(properties)
  }
}

function apply_text_color(plot, container) {
  const {color} = getComputedStyle(container)
  if (!color) return
  for (const part of plot.references()) {
    for (const name of ["axis_label_text", "major_label_text", "label_text"]) {
      if (`${name}_color` in part.properties) part[`${name}_color`] = color
    }
  }
}

// Bokeh's own gestures miss a drag if the finger rests for a moment first.
function bind_pointer(view, send, draggable) {
  const area = view.canvas_view.events_el
  const point = ({offsetX, offsetY}) =>
    ({x: view.frame.x_scale.invert(offsetX), y: view.frame.y_scale.invert(offsetY)})
  let down = null, moved = false
  area.addEventListener("pointerdown", ({target, isPrimary, button, offsetX, offsetY}) => {
    const inside = target === area && view.frame.bbox.contains(offsetX, offsetY)
    ;[down, moved] = [inside && isPrimary && !button ? {offsetX, offsetY} : null, false]
  })
  area.addEventListener("pointermove", (event) => {
    if (!down || !event.isPrimary) return
    const distance = Math.hypot(event.offsetX - down.offsetX, event.offsetY - down.offsetY)
    if (!moved && distance < TAP_PIXELS) return
    if (draggable && !moved) send("panstart", point(down))
    if (draggable) send("pan", point(event))
    moved = true
  })
  area.addEventListener("pointerup", () => {
    if (down && !moved) send("tap", point(down))
    down = null
  })
  area.addEventListener("pointercancel", () => (down = null))
}

function bind_keyboard(container, cursor, live_region, send, current) {
  const position = [0.5, 0.5]
  let is_dragging = false
  container.addEventListener("blur", () => ([cursor.hidden, is_dragging] = [true, false]))
  container.addEventListener("keydown", (event) => {
    const {view, keys} = current()
    const move = ARROWS[event.key]
    if (!view || !keys || !(move || event.key === "Enter")) return
    event.preventDefault()
    event.stopPropagation() // JupyterLab would take the arrows
    const step = event.shiftKey ? 0.1 : 0.01
    move?.forEach((sign, k) => (position[k] = Math.min(1, Math.max(0, position[k] + sign * step))))
    const {bbox, x_scale, y_scale} = view.frame
    const [left, top] = [bbox.left + position[0] * bbox.width, bbox.top + position[1] * bbox.height]
    const point = {x: x_scale.invert(left), y: y_scale.invert(top)}
    if (!move && keys === "tap") send("tap", point)
    else if (!move && (is_dragging = !is_dragging)) send("panstart", point)
    else if (is_dragging) send("pan", point)
    cursor.hidden = false
    Object.assign(cursor.style, {left: `${left}px`, top: `${top + container.offsetTop}px`})
    cursor.style.background = is_dragging ? "currentColor" : ""
    live_region.textContent = `${is_dragging ? "Holding at " : ""}${point.x.toPrecision(3)}, ${point.y.toPrecision(3)}`
  })
}

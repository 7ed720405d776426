// Shows when the server is unreachable, and reloads the page into its session when it is back.
const SESSION_PARAMETER = "bokeh-session-id"
const UNCONFIRMED_KEY = "statscope-unconfirmed-input"
const OFFLINE_STATUS = "Offline"
const RESPONSE_TIMEOUT_MS = 3000
const RETRY_INTERVAL_MS = 1000
const BANNER_STYLE = `
  position: fixed; inset: 0 0 auto; z-index: 10000; box-sizing: border-box; min-height: 48px;
  padding: 12px 16px; font: 16px/24px system-ui, sans-serif; text-align: center;
  background: #ffd98a; color: black`

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds))

async function probe_server() {
  const signal = AbortSignal.timeout(RESPONSE_TIMEOUT_MS)
  const response = await fetch("ping", {cache: "no-store", signal}).catch(() => null)
  return response?.status === 204
}

async function wait_for_server() {
  while (document.hidden || !(await probe_server())) await sleep(RETRY_INTERVAL_MS)
}

export function render({model, view}) {
  const bokeh_document = view.model.document
  const banner = Object.assign(document.createElement("div"), {id: "connection", role: "alert"})
  const saved_statuses = new Map()
  let is_closed = false, is_probing = false, has_unconfirmed_input = false

  function show_banner(text) {
    banner.textContent = text
    banner.style.cssText = BANNER_STYLE
    document.documentElement.append(banner)
  }

  function show_offline(text) {
    show_banner(text)
    document.body.style.filter = "grayscale(1) contrast(0.5)"
    for (const status of bokeh_document.all_models) {
      if (!status.css_classes?.includes("lab-status") || status.text === OFFLINE_STATUS) continue
      saved_statuses.set(status, status.text)
      status.setv({text: OFFLINE_STATUS}, {sync: false})
    }
  }

  function show_online() {
    banner.remove()
    document.body.style.filter = ""
    for (const [status, text] of saved_statuses) {
      if (status.text === OFFLINE_STATUS) status.setv({text}, {sync: false})
    }
    saved_statuses.clear()
  }

  // A network that drops packets leaves the websocket open, and TCP delivers its messages later.
  async function check_connection({type}) {
    if (is_closed) return
    has_unconfirmed_input ||= type !== "offline"
    if (is_probing) return
    is_probing = true
    if (!(await probe_server()) && !is_closed) {
      show_offline("The server is not responding. These results may be out of date.")
      await wait_for_server()
      await sleep(RETRY_INTERVAL_MS)  // a websocket that did not survive closes meanwhile
    }
    is_probing = false
    if (is_closed) return
    has_unconfirmed_input = false
    show_online()
  }

  // Not Bokeh's reconnect(): it calls replace_with_json without the document's binary buffers.
  async function resume_session() {
    if (is_closed) return
    is_closed = document.body.inert = true
    show_offline("Offline. Controls and downloads are disabled until the connection is back.")
    await wait_for_server()
    if (has_unconfirmed_input) sessionStorage.setItem(UNCONFIRMED_KEY, "true")
    const url = new URL(location)
    url.searchParams.set(SESSION_PARAMETER, model.session_id)
    history.replaceState(null, "", url)
    location.reload()
  }

  const url = new URL(location)
  if (url.searchParams.has(SESSION_PARAMETER)) {
    url.searchParams.delete(SESSION_PARAMETER)  // it gives access to the session's uploads
    history.replaceState(null, "", url)
  }
  if (sessionStorage.getItem(UNCONFIRMED_KEY)) {
    sessionStorage.removeItem(UNCONFIRMED_KEY)
    show_banner("Reconnected. Your last change may not have arrived: check the controls.")
  }
  bokeh_document.on_event("connection_lost", resume_session)
  for (const type of ["pointerup", "keyup", "offline"]) {
    addEventListener(type, check_connection, {capture: true})
  }
}

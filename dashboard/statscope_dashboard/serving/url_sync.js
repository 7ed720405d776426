// Panel's own location would add a history entry for every step of a slider.
export function render({model}) {
  let navigation_count = model.state.navigation_count

  function write_address() {
    const {state} = model
    if (!state.query) return
    if (state.navigation_count === navigation_count) history.replaceState(null, "", state.query)
    else history.pushState(null, "", state.query)
    navigation_count = state.navigation_count
  }

  model.on("state", write_address)
  write_address()
  addEventListener("popstate", () => {
    model.send_msg(new URLSearchParams(location.search).get("lab") ?? "")
  })
}

// Delivers a file that is chosen after its upload button has been redrawn.
//
// The button replaces its <input> when a first file has been read. A file chooser that is open by
// then answers to the old one, which nothing listens to.
(() => {
  const buttons = new WeakMap()

  function forward_change({target: input}) {
    if (input.isConnected) return
    const successor = buttons.get(input).querySelector("input[type=file]")
    successor.files = input.files
    successor.dispatchEvent(new Event("change", {bubbles: true}))
  }

  document.addEventListener("click", (event) => {
    const [input] = event.composedPath()
    if (input.type !== "file" || !input.getRootNode().host?.matches(".lab-upload")) return
    buttons.set(input, input.getRootNode())
    input.addEventListener("change", forward_change)
  }, {capture: true})
})()

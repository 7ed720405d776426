function createElement(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties)
  node.append(...children)
  return node
}

export function render({model}) {
  const cards = model.cards.map(([title, question, summary, directory], position) =>
    createElement("article", {onclick: () => model.send_msg(position)},
      createElement("h2", {}, question),
      createElement("img", {src: `cards/${directory}/card.png`, alt: `A figure from the ${title} lab`}),
      createElement("p", {}, summary),
      createElement("button", {}, `Open ${title}`),
    ),
  )
  const pitch = "A laboratory for modern statistical inference. Pick a question; every control is live."
  return createElement("div", {}, createElement("p", {className: "pitch"}, pitch), createElement("section", {}, ...cards))
}
